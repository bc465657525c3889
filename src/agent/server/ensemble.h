#pragma once

#include "agent/server/leader.h"
#include "agent/server/leader_link.h"
#include "core/cluster/kernel/state.h"
#include "core/protocol/replica.h"
#include "io/store/etcd/election.h"
#include "io/store/etcd/reader.h"

namespace drover::server {

// One server's membership among the servers that share an etcd cluster. It follows the journal,
// stands for election, and keeps a connection to the leader.
class Ensemble {
 public:
  using Standing = store::etcd::Election::Standing;
  using Dial = std::function<std::unique_ptr<net::Channel>(const std::string& address)>;
  struct Listener {
    std::function<Status(const cluster::Counters&)> may_follow;
    // Called when this server can never follow the journal.
    std::function<void(const Error&)> cannot_follow;
    net::Callback followed;
    net::Callback standing_changed;  // Called whenever standing() may have changed.
    std::function<void(cluster::State, WriteLease)> elected;
  };

  Ensemble(net::Loop& loop, store::etcd::Settings settings, store::etcd::Member self, Dial dial,
           Listener listener);
  Ensemble(const Ensemble&) = delete;
  Ensemble& operator=(const Ensemble&) = delete;
  ~Ensemble();

  [[nodiscard]] const store::etcd::Settings& settings() const { return settings_; }
  [[nodiscard]] const Standing& standing() const { return standing_; }
  // The follower's copy of the state. Fails while this server leads, and until it has read the
  // state.
  [[nodiscard]] Result<const cluster::State*> replica() const;
  // How old the replica may be.
  [[nodiscard]] Duration lag() const;
  Result<net::Relay*> relay_to_leader();

  // Gives up the lead, and follows again.
  void resign();

 private:
  using Term = std::shared_ptr<store::etcd::Term>;

  void note(Standing standing);
  void keep_in_touch();
  void read();
  void apply(protocol::ClusterUpdate update, const Term& won);

  net::Loop& loop_;
  store::etcd::Settings settings_;
  std::string address_;
  Dial dial_;
  Listener listener_;
  os::Flag is_closing_;
  Standing standing_;
  Term term_;  // Set while this server leads.
  std::shared_ptr<store::etcd::Reader> reader_;
  std::optional<protocol::Replica> replica_;
  Status reading_ = unavailable("it has not read the state yet");
  Duration read_at_{};
  std::unique_ptr<LeaderLink> leader_link_;
  net::Timer next_read_;
  net::Worker worker_;
  store::etcd::Election election_;
};

}  // namespace drover::server
