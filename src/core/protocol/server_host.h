#pragma once

#include <deque>

#include "base/durable/gate.h"
#include "core/cluster/kernel/explainer.h"
#include "core/cluster/restores/impact.h"
#include "core/protocol/leases.h"
#include "core/protocol/messages.h"

namespace drover::protocol {

// The cluster core, with its side of the node protocol: who may speak, who has gone silent, and
// what may be sent when. Owns no clock, socket, thread or file, so an agent and the simulator run
// this same code. After a failed commit, discard it and make another from the store.
class ServerHost {
 public:
  using SessionId = std::uint64_t;

  // What a connection has proved about its peer before its first message.
  enum class Proof : std::uint8_t { kNone, kNode, kServer };

  // None of these calls back into the host before it returns.
  class Shell {
   public:
    virtual ~Shell() = default;
    [[nodiscard]] virtual Now now() const = 0;
    // Permanently false once another server may have taken over. From then on no message or answer
    // is sent.
    virtual bool leads() = 0;
    virtual void tick_within(Duration delay) = 0;
    // Writes the changes to the gate, and schedules their commit.
    virtual void store(const cluster::Counters& counters, cluster::Changes changes) = 0;
    virtual void send(SessionId session, std::string bytes) = 0;
    // `why` is empty if nothing is wrong.
    virtual void hang_up(SessionId session, const std::string& why) = 0;
    virtual Status relayed(SessionId session, std::string_view bytes) = 0;
    virtual void refused(SessionId, const model::Node&, const Error&) {}
    // A message was too large to send, and the peer was sent a notice of that instead.
    virtual void held_back(SessionId, const std::string&) {}
    // Calls `work` on another thread. Then calls the function that it returns on this thread,
    // unless the host has been destroyed.
    virtual void work_apart(std::function<std::function<void()>()> work) = 0;
  };

  ServerHost(cluster::State state, const model::ServerConfig& config, std::uint64_t seed,
             durable::Gate& gate, Shell& shell);

  // May be ahead of the store: send nothing that was read from it except through when_durable().
  [[nodiscard]] cluster::Cluster& cluster() { return cluster_; }
  [[nodiscard]] cluster::Explainer explainer() const;
  // Starts on all that follows from changes to the cluster, and calls `release` once they are
  // stored.
  void when_durable(durable::Gate::Release release);
  // Fails all that waits for changes which have not reached the gate.
  void abandon();
  Status purge_node(Uuid node);

  // Tells the nodes where the other servers are, and lets in those that know `pass`.
  void introduce(const Servers& servers, const std::string& pass);

  // restored_nodes.cpp
  struct RestoreReport {
    cluster::Impact impact;
    std::size_t nodes_waiting = 0;
    std::size_t nodes_unheard = 0;  // Counts only nodes that are not down.
  };
  // The returned function is slow, and may be called on any thread.
  [[nodiscard]] std::function<RestoreReport()> restore_report() const;
  Status confirm_restore();
  // Whether this node's orders await a restore's confirmation although the cluster is not held.
  [[nodiscard]] bool withholds(Uuid node) const {
    return parked_.contains(node) && !cluster_.state().is_held();
  }

  // server_host.cpp
  // Requires: ids increase.
  void opened(SessionId id, Proof proof);
  void received(SessionId id, std::string_view bytes);
  // Tells the other end why its connection is about to close.
  void refuse(SessionId id, std::string why) { send(id, Refusal{std::move(why)}); }
  void closed(SessionId id);
  [[nodiscard]] std::optional<SessionId> session_of(Uuid node) const;
  [[nodiscard]] bool is_server(SessionId id) const { return sessions_.at(id).is_server; }
  // Unset if the session is another server's.
  [[nodiscard]] Uuid node_of(SessionId id) const { return sessions_.at(id).node; }
  void relay(SessionId id, std::string bytes) { send(id, Relayed{std::move(bytes)}); }

  void tick();

 private:
  struct Session {
    LineToNode line;
    Uuid node;  // Unset until the session's Hello.
    Uuid instance;
    Proof proof = Proof::kNone;
    bool is_server = false;
    bool takes_pieces = false;
    std::deque<Reports> unread;
    std::unique_ptr<Hello> partial_hello;
    std::size_t hello_size = 0;        // In bytes, so far.
    std::deque<model::Orders> unsent;  // While this is not empty, a piece is in flight.
  };
  using NodeHello = cluster::NodeHello;

  static constexpr Duration kQuickCommit = 25ms;

  Status handle(SessionId id, NodeMessage& message, Now now);
  Status begin_hello(SessionId id, Hello& hello, Now now);
  Status continue_hello(SessionId id, NodeMessage& message, Now now);
  Status greet(SessionId id, Hello& hello, Now now);
  std::vector<model::Report> take_history(std::vector<model::Report>& reports) const;
  void send_orders(SessionId id, model::Orders orders);
  void send_next_piece(SessionId id);
  Status greet(SessionId id, const FollowerHello& liaison, Now now);
  [[nodiscard]] cluster::NodeCredentials credentials_of(SessionId id, const Hello& hello) const;
  [[nodiscard]] Status admits(const Hello& hello, const cluster::NodeCredentials& credentials,
                              Now now) const;
  Status admit_or_refuse(SessionId id, const Hello& hello, Now now);
  void welcome(SessionId id, const model::OrdersVersion& orders_version);
  void send(SessionId id, ServerMessage message);
  void hang_up(SessionId id, const std::string& why);
  [[nodiscard]] Instant down_at(Instant last_heard) const;
  void judge_silence(Now now);
  void flush();
  [[nodiscard]] Duration until_next_tick(Now now) const;
  // pacing.cpp
  [[nodiscard]] bool has_gathered(std::size_t passes, Now now) const;
  [[nodiscard]] bool awaits_store(Now now) const;
  [[nodiscard]] bool holds_reports(Now now) const;
  void take_reports(SessionId id, Reports update, Now now);
  void read_reports(SessionId id, Now now);
  bool read_next_reports(SessionId id, Now now);
  void work_on(Now now);
  // restored_nodes.cpp
  void notice_lost_history(const Hello& hello, Now now);
  void note_parked(Uuid node, const Reports& update);
  [[nodiscard]] std::size_t count_unheard() const;

  [[nodiscard]] std::vector<std::shared_ptr<const NodeHello>> hellos() const;
  void judge_hold(Now now);
  void end_hold(cluster::RestoreStatus status);

  durable::Gate& gate_;
  Shell& shell_;
  cluster::Cluster cluster_;
  std::map<SessionId, Session> sessions_;
  std::map<Uuid, SessionId> session_of_;
  // Each node's latest session, kept only while a session that has not said Hello could be older.
  std::map<Uuid, SessionId> last_greeted_;
  Leases<SessionId> strangers_;  // The sessions that have yet to say Hello.
  Leases<Uuid> nodes_;           // The nodes that are not down.
  Leases<SessionId> followers_;
  Servers servers_;
  std::string pass_;
  std::uint64_t term_;
  model::Index loaded_index_;
  std::map<Uuid, std::shared_ptr<NodeHello>>
      parked_;  // Connected, and given no orders: see must_wait().
  enum class Review : std::uint8_t { kNone, kAllHaveReported, kTimeIsUp };
  Review review_ = Review::kNone;  // The last review that was begun of whether the hold can end.
  std::uint64_t reviews_begun_ = 0;
  Instant last_tick_;
  Instant attentive_since_;
  Instant commit_began_{};
  Instant large_jobs_served_{};
  std::deque<SessionId> unread_;  // The sessions with unread reports. Some may have closed since.
  int reports_since_tick_ = 0;
  Duration wall_offset_;
  std::vector<durable::Gate::Release> waiting_;  // For changes that have not reached the gate.
};

}  // namespace drover::protocol
