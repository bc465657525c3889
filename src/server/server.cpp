#include "server/server.h"

#include <algorithm>

#include "os/log.h"
#include "os/system.h"
#include "protocol/stored.h"

namespace drover::server {
namespace {

void log_node_events(const std::vector<Event>& events) {
  for (const Event& event : events) {
    const auto* record = std::get_if<cluster::Ref<cluster::NodeRecord>>(&event.subject);
    if (record == nullptr) continue;
    const model::Node& node = (*record)->node;
    const std::string name = fmt::format("node {} ({})", quote(node.name), node.id.short_text());
    if (event.is_removal) {
      log::info("{}: Node removed", name);
      continue;
    }
    for (const cluster::NodeEvent& each : (*record)->events) {
      if (event.node == nullptr || std::ranges::count(event.node->events, each) == 0)
        log::write((*record)->is_unhealthy() ? log::Level::kWarn : log::Level::kInfo,
                   fmt::format("{}: {}", name, each.message));
    }
  }
}

void log_brakes(const cluster::Changes& changes) {
  for (const auto& [serial, change] : changes) {
    const auto was = cluster::as<cluster::Zone>(change.before);
    const auto is = cluster::as<cluster::Zone>(change.after);
    const bool was_held = was != nullptr && was->rate == 0;
    const bool is_held = is != nullptr && is->rate == 0;
    if (is_held && !was_held) {
      log::warn(
          "zone {} is held ({}): the work of its unhealthy nodes will not be replaced. If a node "
          "is really gone, run: drover node taint NODE {}:{}",
          quote(is->name), name_of(is->state), model::kOutOfService, model::kNoExecute);
    }
    if (was_held && !is_held) log::info("zone {} is no longer held", quote(was->name));
  }
}

cluster::Ref<cluster::SealedVariable> any_variable(const cluster::State& state) {
  for (const auto& scope : state.scopes(cluster::ScopeKind::kNamespace)) {
    if (const auto variables = state.variables(scope->name, ""); !variables.empty())
      return variables[0];
  }
  return nullptr;
}

}  // namespace

Result<std::unique_ptr<Server>> Server::open(net::Loop& loop, std::unique_ptr<store::Store> store,
                                             Settings settings) {
  auto server = std::make_unique<Server>(loop, std::move(store), std::move(settings));
  TRY(server->load());
  return server;
}

Server::Server(net::Loop& loop, std::unique_ptr<store::Store> store, Settings settings)
    : loop_(loop),
      settings_(std::move(settings)),
      events_(settings_.events_kept),
      alarm_(loop, [this] { tick(); }),
      reload_(loop),
      committer_(loop, std::move(store), store::Committer::OnFailure::kAbandon,
                 [this](const Error& error) { step_down(error); }) {}

Now Server::now() const { return {Instant(os::time_since_boot()), os::wall_time()}; }

Status Server::load() {
  cluster::State state = TRY(protocol::decode_cluster(TRY(committer_.load())));
  const cluster::Ref<cluster::SealedVariable> sample = any_variable(state);
  settings_.cluster.cipher = TRY(read_key(settings_.key_file, sample != nullptr));
  if (sample != nullptr && !cluster::unseal(*sample, settings_.cluster.cipher))
    return invalid("{} is not the key that the store's variables were sealed with",
                   settings_.key_file.path.native());
  Shell& shell = *this;
  host_ = std::make_unique<protocol::ServerHost>(std::move(state), settings_.cluster,
                                                 os::random_seed(), committer_.gate(), shell);
  health_ = {};
  return {};
}

// Memory now holds changes that the disk may lack, so none of it can be trusted.
void Server::step_down(const Error& error) {
  log::error("the server cannot store its state, and will reload it: {}", error.message);
  health_ = unavailable("the server cannot store its state: {}", error.message);
  host_->abandon();
  events_.cut_off_readers();
  notify();
  std::exchange(connections_, {}).clear();
  reload_.after(1s, [this] {
    if (const Status loaded = load(); !loaded) step_down(loaded.error());
  });
}

void Server::tick() {
  if (!health_) return;
  host_->tick();
  const model::Index index = host_->cluster().state().counters().index;
  if (std::exchange(notified_index_, index) != index) notify();
}

void Server::store(const cluster::Counters& counters, const cluster::Changes& changes) {
  committer_.write(protocol::encode_changes(counters, changes));
  log_brakes(changes);
  committer_.gate().hold(
      [this, events = events_of(host_->cluster().state(), changes)](bool durable) mutable {
        if (!durable) return;
        log_node_events(events);
        events_.publish(std::move(events));
      });
}

Server::WatchId Server::watch(std::function<bool()> check) {
  watches_[++last_id_] = std::move(check);
  return last_id_;
}

void Server::notify() {
  // A check may answer, which may end other watches, so the list is set aside meanwhile.
  auto waiting = std::exchange(watches_, {});
  std::erase_if(waiting, [](const auto& entry) { return entry.second(); });
  watches_.merge(waiting);
}

void Server::accept(std::unique_ptr<net::Channel> channel) {
  if (!health_) return;
  const SessionId id = ++last_id_;
  channel->listen([this, id](std::string_view bytes) { host_->received(id, bytes); },
                  [this, id](const std::string& why) {
                    host_->closed(id);
                    log::debug("the connection from {} has ended: {}",
                               connections_.extract(id).mapped().channel->peer(), why);
                  });
  connections_[id] = {std::move(channel)};
  host_->opened(id);
}

void Server::send(SessionId session, std::string bytes) {
  if (const Connection* connection = lookup(connections_, session))
    connection->channel->send(std::move(bytes));
}

void Server::hang_up(SessionId session, const std::string& why) {
  log::warn("dropping the connection from {}: {}",
            connections_.extract(session).mapped().channel->peer(), why);
}

net::Relay& Server::relay_of(SessionId session) {
  std::unique_ptr<net::Relay>& relay = connections_.at(session).relay;
  if (relay == nullptr) {
    relay = std::make_unique<net::Relay>(
        loop_, "the node",
        [this, session](std::string bytes) { host_->relay(session, std::move(bytes)); },
        settings_.serve_nodes);
  }
  return *relay;
}

Status Server::relayed(SessionId session, std::string_view bytes) {
  return relay_of(session).receive(bytes);
}

Result<net::Relay*> Server::relay_to(Uuid node) {
  const auto record = host_->cluster().state().node(node);
  if (record == nullptr || record->purged) return not_found("node not found");
  if (const auto session = host_->session_of(node)) return &relay_of(*session);
  return unavailable("node {} ({}) is not connected", quote(record->node.name), node.short_text());
}

}  // namespace drover::server
