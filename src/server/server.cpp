#include "server/server.h"

#include "base/overloaded.h"
#include "os/log.h"
#include "os/system.h"
#include "protocol/messages.h"
#include "protocol/stored.h"

namespace drover::server {

Result<std::unique_ptr<Server>> Server::open(net::Loop& loop, std::unique_ptr<store::Store> store) {
  auto server = std::make_unique<Server>(loop, std::move(store));
  TRY(server->load());
  return server;
}

Server::Server(net::Loop& loop, std::unique_ptr<store::Store> store)
    : next_step_(loop),
      committer_(loop, std::move(store), store::Committer::OnFailure::kAbandon,
                 [this](const Error& error) { step_down(error); }) {}

Status Server::load() {
  cluster::State state = TRY(protocol::decode_cluster(TRY(committer_.load())));
  cluster_ = std::make_unique<cluster::Cluster>(std::move(state), os::random_seed());
  health_ = {};
  next_step_.after(0s, [this] { flush(); });
  return {};
}

// Memory now holds changes that the disk may lack, so none of it can be trusted.
void Server::step_down(const Error& error) {
  log::error("the server cannot store its state, and will reload it: {}", error.message);
  health_ = unavailable("the server cannot store its state: {}", error.message);
  sessions_.clear();
  session_of_.clear();
  notify();
  next_step_.after(1s, [this] {
    if (const Status loaded = load(); !loaded) step_down(loaded.error());
  });
}

void Server::when_durable(protocol::Gate::Release release) {
  flush();
  committer_.hold(std::move(release));
}

void Server::flush() {
  if (cluster_->needs_reconciling()) cluster_->reconcile(os::wall_time());
  // The rest waits its turn, so that requests and reports are served in between.
  if (cluster_->needs_reconciling()) next_step_.after(0s, [this] { flush(); });
  cluster::Cluster::Output output = cluster_->take_output();
  if (!output.changes.empty())
    committer_.write(protocol::encode_changes(output.counters, output.changes));
  for (const auto& [node, orders] : output.orders) send(node, orders);
  if (!output.changes.empty()) notify();
}

void Server::send(Uuid node, const model::Orders& orders) {
  committer_.hold(
      [this, id = session_of_.at(node), bytes = protocol::encode(orders)](bool durable) {
        const Session* session = lookup(sessions_, id);
        if (durable && session != nullptr) session->channel->send(bytes);
      });
}

Server::WatchId Server::watch(std::function<bool()> check) {
  watches_[++last_id_] = std::move(check);
  return last_id_;
}

void Server::notify() {
  // A check may answer, which flushes again, so the list is set aside meanwhile.
  auto waiting = std::exchange(watches_, {});
  std::erase_if(waiting, [](const auto& entry) { return entry.second(); });
  watches_.merge(waiting);
}

void Server::accept(std::unique_ptr<net::Channel> channel) {
  if (!health_) return;
  const SessionId id = ++last_id_;
  channel->listen(
      [this, id](const std::string& bytes) {
        const Status status = receive(id, bytes);
        if (status) return;
        log::warn("dropping a node's connection: {}", status.error().message);
        close(id);
      },
      [this, id] { close(id); });
  sessions_[id] = {std::move(channel), {}};
}

Status Server::receive(SessionId id, const std::string& bytes) {
  protocol::NodeMessage message = TRY(protocol::decode_node_message(bytes));
  Uuid& node = sessions_.at(id).node;
  TRY(match(
      message,
      [&](protocol::Hello& hello) -> Status {
        if (node || !hello.node.id)
          return invalid("a connection begins with one Hello, from a node with an id");
        if (const SessionId* stale = lookup(session_of_, hello.node.id)) close(*stale);
        node = hello.node.id;
        session_of_[node] = id;
        log::info("node {} ({}) is ready", quote(hello.node.name), node.short_text());
        cluster_->node_connected(std::move(hello.node), hello.reports, os::wall_time());
        return {};
      },
      [&](const protocol::Reports& update) -> Status {
        if (!node) return invalid("a connection begins with Hello");
        cluster_->node_reported(node, update.reports, os::wall_time());
        return {};
      }));
  flush();
  return {};
}

void Server::close(SessionId id) {
  const Uuid node = sessions_.at(id).node;
  sessions_.erase(id);
  if (session_of_.erase(node) > 0) cluster_->node_disconnected(node);
}

}  // namespace drover::server
