#include "agent/server/leader.h"

#include "agent/server/snapshot.h"
#include "core/cluster/restores/hold.h"
#include "core/protocol/stored.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::server {

Leader::Leader(net::Loop& loop, net::Worker& reviewer, cluster::State state,
               const model::ServerConfig& config, WriteLease write_lease, Listener listener)
    : loop_(loop),
      write_lease_(std::move(write_lease)),
      listener_(std::move(listener)),
      alarm_(loop, [this] { tick(); }),
      farewell_(loop),
      reviewer_(reviewer),
      // After a failed commit, memory holds changes that the store may lack, so the term ends.
      committer_(
          loop, write_lease_.store, store::Committer::OnFailure::kAbandon,
          [this](const Error& error) {
            fail(unavailable("the server cannot store its state: {}", error.message).value());
          }),
      host_(std::make_shared<protocol::ServerHost>(std::move(state), config, os::random_seed(),
                                                   committer_.gate(), static_cast<Shell&>(*this))) {
}

Leader::~Leader() {
  fail(unavailable("its term is over").value());
  host_->abandon();
  committer_.gate().abandon();
  std::exchange(connections_, {}).clear();
  reviewer_.run([retired = std::move(host_)] {});  // A large state takes long to free.
}

Now Leader::now() const { return {Instant(os::time_since_boot()), os::wall_time()}; }

bool Leader::leads() {
  if (write_lease_.tenure != nullptr && !write_lease_.tenure->holds(Instant(os::time_since_boot())))
    fail(unavailable("the server could not renew its lease in time").value());
  return health_.has_value();
}

Status Leader::health() {
  if (leads() && is_handing_over_) return unavailable("a snapshot is being restored");
  return health_;
}

void Leader::fail(const Error& error) {
  if (!health_) return;
  health_ = Failure(error);
  farewell_.after(0s, [failed = listener_.failed, error] { failed(error); });
}

void Leader::tick() {
  if (!health()) return;
  host_->tick();
  listener_.ticked();
}

void Leader::store(const cluster::Counters& counters, cluster::Changes changes) {
  net::Callback then = listener_.storing(changes);
  committer_.write_later([counters, changes = std::move(changes)] {
    return protocol::encode_changes(counters, changes);
  });
  committer_.gate().hold([then = std::move(then)](bool durable) {
    if (durable) then();
  });
}

void Leader::hand_over(std::function<Status(store::Store&)> job,
                       std::function<void(const Status&)> done) {
  is_handing_over_ = true;
  committer_.use_store(std::move(job), std::move(done));
}

void Leader::accept(std::unique_ptr<net::Channel> channel, protocol::ServerHost::Proof proof) {
  const SessionId id = ++last_session_;
  channel->listen([this, id](std::string_view bytes) { receive(id, bytes); },
                  [this, id](const std::string& why) {
                    host_->closed(id);
                    log::debug("the connection from {} has ended: {}",
                               connections_.extract(id).mapped().channel->peer(), why);
                  });
  channel->on_refusal([this, id](const std::string& why) {
    log::warn("dropping the connection from {}: {}", connections_.at(id).channel->peer(), why);
    host_->refuse(id, why);
  });
  connections_[id] = {std::move(channel)};
  host_->opened(id, proof);
}

void Leader::receive(SessionId session, std::string_view bytes) {
  host_->received(session, bytes);
  Connection* connection = lookup(connections_, session);
  if (connection == nullptr || std::exchange(connection->has_greeted, true)) return;
  if (host_->is_server(session))
    connection->channel->set_size_limit(server::kMaxSnapshotSize + protocol::kMaxNodeMessageSize);
  if (const Uuid node = host_->node_of(session); host_->withholds(node))
    log::warn("{} ({}): {}. See: drover operator snapshot status", connection->channel->peer(),
              node.short_text(), cluster::kNodeIsWithheld);
}

void Leader::send(SessionId session, std::string bytes) {
  if (const Connection* connection = lookup(connections_, session))
    connection->channel->send(std::move(bytes));
}

void Leader::hang_up(SessionId session, const std::string& why) {
  const auto dropped = connections_.extract(session);
  if (!why.empty())
    log::warn("dropping the connection from {}: {}", dropped.mapped().channel->peer(), why);
}

void Leader::held_back(SessionId session, const std::string& why) {
  log::warn("cannot send to {}: {}", connections_.at(session).channel->peer(), why);
}

void Leader::work_apart(std::function<std::function<void()>()> work) {
  reviewer_.run(std::move(work),
                [this, alive = std::weak_ptr(is_alive_)](const net::Callback& then) {
                  if (!alive.expired() && health()) then();
                });
}

net::Relay& Leader::relay_of(SessionId session) {
  std::unique_ptr<net::Relay>& relay = connections_.at(session).relay;
  if (relay == nullptr) {
    relay = std::make_unique<net::Relay>(
        loop_, "the node",
        [this, session](std::string bytes) { host_->relay(session, std::move(bytes)); },
        std::bind_front(listener_.serve, host_->node_of(session)));
  }
  return *relay;
}

Status Leader::relayed(SessionId session, std::string_view bytes) {
  return relay_of(session).receive(bytes);
}

Result<net::Relay*> Leader::relay_to(Uuid node) {
  if (const auto session = host_->session_of(node)) return &relay_of(*session);
  const auto record = host_->cluster().state().node(node);
  if (record == nullptr || record->purged) return not_found("node not found");
  return unavailable("node {} ({}) is not connected", quote(record->node.name), node.short_text());
}

}  // namespace drover::server
