#pragma once

#include <map>

#include "cluster/cluster.h"
#include "net/channel.h"
#include "store/committer.h"

namespace drover::server {

// Runs the cluster core on the loop's thread: stores its changes, and carries its orders.
class Server {
 public:
  static Result<std::unique_ptr<Server>> open(net::Loop& loop, std::unique_ptr<store::Store> store);
  Server(net::Loop& loop, std::unique_ptr<store::Store> store);

  // An error after a failed commit, until the state has been reloaded. Then use nothing below.
  [[nodiscard]] const Status& health() const { return health_; }

  // May be ahead of the store: send nothing that was read from it except through when_durable().
  [[nodiscard]] cluster::Cluster& cluster() { return *cluster_; }
  // Starts on all that follows from changes to the cluster, and calls `release` once they are
  // stored.
  void when_durable(protocol::Gate::Release release);

  // Calls `check` after each change, and when health() fails, until it returns true.
  using WatchId = std::uint64_t;
  WatchId watch(std::function<bool()> check);
  void unwatch(WatchId id) { watches_.erase(id); }

  void accept(std::unique_ptr<net::Channel> channel);

 private:
  struct Session {
    std::unique_ptr<net::Channel> channel;
    Uuid node;  // None until its Hello.
  };
  using SessionId = std::uint64_t;

  Status load();
  void flush();
  void send(Uuid node, const model::Orders& orders);
  void notify();
  Status receive(SessionId id, const std::string& bytes);
  void close(SessionId id);
  void step_down(const Error& error);

  Status health_;
  std::unique_ptr<cluster::Cluster> cluster_;
  std::map<SessionId, Session> sessions_;
  std::map<Uuid, SessionId> session_of_;
  std::map<WatchId, std::function<bool()>> watches_;
  std::uint64_t last_id_ = 0;
  net::Timer next_step_;
  store::Committer committer_;
};

}  // namespace drover::server
