#pragma once

#include "agent/server/audit_log.h"
#include "agent/server/ensemble.h"
#include "agent/server/events.h"
#include "agent/server/key_file.h"
#include "agent/server/ledger.h"
#include "agent/server/signer.h"
#include "agent/server/snapshot.h"

namespace drover::server {

// An agent's server half. It leads, or follows, or for a while has no state at all.
class Server {
 public:
  using Member = store::etcd::Member;
  struct Settings {
    model::ServerConfig cluster;
    std::size_t events_kept = 0;
    RelayHandler serve;
    KeyFile key_file;
    Member self;
    AuditLog* audit = nullptr;
    bool discards_variables = false;  // Deletes the variables that the server's key cannot decrypt.
  };

  Server(net::Loop& loop, Settings settings);

  // Call either start_alone() or start_with_others(), once.
  Status start_alone(const os::Path& file);
  Status start_with_others(store::etcd::Settings etcd, Ensemble::Dial dial,
                           std::function<void(const Error&)> give_up);

  // Gives up leadership, and fails every waiting request. Call it before destroying anything that
  // those requests refer to.
  void close();

  // Fails unless this server leads. After a failure, do not call host(), relay_to() or
  // commit_times().
  [[nodiscard]] Status health() const;
  [[nodiscard]] protocol::ServerHost& host() { return leader_->host(); }
  Result<net::Relay*> relay_to(Uuid node) { return leader_->relay_to(node); }
  [[nodiscard]] EventLog& events() { return events_; }
  [[nodiscard]] Signer& signer() { return signer_; }
  // The totals of everything that this server has stored as leader, in any term.
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const Histogram& commit_times() const { return leader_->commit_times(); }
  // A lease can expire at any instant, so health() may fail between two calls. Whatever a
  // successful health() allowed stays safe to use until the loop's next turn, and no answer that
  // depends on an expired lease is sent.
  [[nodiscard]] bool follows() const { return leader_ == nullptr && ensemble_ != nullptr; }
  [[nodiscard]] Status readable() const;
  // The leader's state, or a follower's copy of it. Requires: readable().
  [[nodiscard]] const cluster::State& state() const;
  [[nodiscard]] const model::ServerConfig& config() const { return settings_.cluster; }

  // Null for a lone server.
  [[nodiscard]] Ensemble* ensemble() const { return ensemble_.get(); }
  [[nodiscard]] const Member& self() const { return settings_.self; }
  [[nodiscard]] std::vector<Member> members() const;
  [[nodiscard]] protocol::Servers addresses() const;  // Lists only the servers that are alive.
  // True as soon as any server has ACLs enabled, so that no server can be used to bypass them.
  [[nodiscard]] bool has_acls() const;

  // Calls `check` after each change, and when the state is lost, until it returns true.
  using WatchId = std::uint64_t;
  WatchId watch(std::function<bool()> check);
  void unwatch(WatchId id) { watches_.erase(id); }

  void accept(std::unique_ptr<net::Channel> channel, protocol::ServerHost::Proof proof);
  // restore() replaces the whole state with the snapshot, and holds the cluster. Requires:
  // health().
  struct RestoreRequest {
    server::Snapshot snapshot;
    cluster::Ref<cluster::Token> token;  // The caller's token, if ACLs are enabled.
    bool discards_variables = false;
  };
  // `done` calls `answered` once it has sent its answer, since every connection is then closed.
  using Restored = std::function<void(const Status&, net::Callback answered)>;
  Status restore(RestoreRequest request, Restored done);

 private:
  Status lead_alone(cluster::State state, const std::shared_ptr<store::Store>& store);
  void lead(cluster::State state, WriteLease write_lease);
  void retire(const Error& reason);
  void step_down(const Error& error);
  void reload_soon(const std::shared_ptr<store::Store>& store);
  net::Callback note_changes(const cluster::Changes& changes);
  void notify_if_changed();
  void notify();
  void turn_away(std::unique_ptr<net::Channel> channel);

  net::Loop& loop_;
  Settings settings_;
  Error absence_{Error::Code::kUnavailable, "this server does not lead"};
  EventLog events_;
  Ledger ledger_;
  std::map<WatchId, std::function<bool()>> watches_;
  WatchId last_watch_ = 0;
  model::Index notified_index_ = 0;
  net::Timer next_term_;
  net::Worker reviewer_;
  Signer signer_{loop_, *this};
  std::unique_ptr<Leader> leader_;
  std::unique_ptr<Ensemble> ensemble_;
};

}  // namespace drover::server
