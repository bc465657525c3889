#pragma once

#include <map>

#include "core/hooks/news.h"
#include "core/hooks/pace.h"
#include "core/hooks/record.h"
#include "core/hooks/settings.h"
#include "model/reason.h"

namespace drover::hooks {

// What the shell has to do.
struct Output {
  std::map<std::uint64_t, std::optional<Record>> changes;  // By serial; empty to delete.
  std::vector<Call> calls;                                 // These need not wait for the store.
  std::vector<News> news;
};

// The context in which one event is handled.
struct Moment {
  const Settings& settings;
  Instant now;
  Random& random;
  Output& out;
};

// The state machine of one instance, from its first notice until its node is gone. Keeping the
// hooks alive (holds.cpp) never waits for the cluster (steps.cpp).
class Termination {
 public:
  explicit Termination(Record record) : record_(std::move(record)) {}

  [[nodiscard]] const Record& record() const { return record_; }

  // termination.cpp
  void receive(const Notice& notice, const Moment& at);
  void answer(const Call& call, const Result<Reply>& reply, const Moment& at);
  // Makes the calls that are due, and returns when to be called again at the latest.
  std::optional<Instant> advance(const Moment& at);
  [[nodiscard]] bool can_be_forgotten(Instant now) const;

  // steps.cpp
  // Requires: it is queued.
  void take_turn(const Moment& at);

  // reasons.cpp
  // Empty once it is done.
  [[nodiscard]] std::optional<model::Reason> reason(const Settings& settings, Instant now) const;

 private:
  // What is not stored of a hold.
  struct Pulse {
    Pace heartbeat{};
    Pace terms{};
    Pace completion{};
    bool was_tried = false;
    bool may_be_completed = false;  // A call whose answer was lost may have completed the hook.
  };

  static constexpr Duration kLongestRemoval = 1h;
  static constexpr Duration kBetweenPoolChecks = 5s;

  // termination.cpp
  void begin_again(const Notice& notice, const Moment& at);
  void ask(decltype(Call::what) what, const Moment& at) const;
  void tell(News::Kind kind, std::string message, const Moment& at) const;
  void store(const Moment& at) const { at.out.changes[record_.serial] = record_; }
  [[nodiscard]] Instant forget_at() const;
  [[nodiscard]] std::optional<Instant> near_from(const Settings& settings) const;
  [[nodiscard]] bool is_near(const Moment& at) const;

  // holds.cpp
  [[nodiscard]] Hold* find_hold(const Notice& notice);
  [[nodiscard]] Pulse& pulse_of(const Hold& hold);
  [[nodiscard]] bool add_hold(const Notice& notice);
  [[nodiscard]] bool is_vouched_for() const;
  void keep_holds(std::optional<Instant>& wake, const Moment& at);
  void complete_holds(const Moment& at);
  void on_terms(Hold& hold, const Result<Reply>& reply, const Moment& at);
  void on_heartbeat(Hold& hold, Instant asked_at, const Result<Reply>& reply, const Moment& at);
  void on_completion(Hold& hold, bool abandons, const Result<Reply>& reply, const Moment& at);
  void end_hold(Hold& hold, Ending ending, const Moment& at);
  void release(Release cause, const Moment& at);

  // steps.cpp
  void go_to(Step step, const Moment& at);
  [[nodiscard]] NodeRequest next_request(const Moment& at) const;
  [[nodiscard]] std::optional<Duration> time_left(const Settings& settings) const;
  [[nodiscard]] std::optional<Duration> step_limit(const Settings& settings) const;
  [[nodiscard]] Duration pause_between_requests(const Moment& at) const;
  void on_outage(const Error& error, Instant asked_at, const Moment& at);
  void on_node_status(const NodeStatus& status, const Call& call, const Moment& at);
  void charge(Instant asked_at, const Moment& at);
  void follow_node_status(const Moment& at);
  void follow_search(bool is_time_up, const Moment& at);
  void follow_drain(bool is_time_up, const Moment& at);
  void follow_timeout(const Moment& at);
  void follow_confirmation(bool is_time_up, const Moment& at);
  void follow_removal(const Moment& at);
  [[nodiscard]] bool is_surely_down() const;
  [[nodiscard]] bool is_empty(const Moment& at) const;
  void end_drain(bool has_failed, const Moment& at);
  void let_go(const Moment& at);
  void on_removal(const Result<Reply>& reply, const Moment& at);

  // pools.cpp
  void on_pool_state(const Result<Reply>& reply, const Moment& at);

  // balancers.cpp
  [[nodiscard]] bool should_deregister(const Moment& at) const;
  void on_deregistration(const Result<Reply>& reply, const Moment& at);

  Record record_;
  std::map<std::string, Pulse> pulses_;  // By hook and token.
  Pace requests_;
  Pace deregistration_;
  Pace pool_;
  Step requested_in_ = Step::kFinding;     // The step for which the last request was made.
  std::optional<NodeStatus> node_status_;  // The cluster's latest answer about the node.
  bool is_excluded_ = false;
  BalancerTargets balancers_;
  bool is_leaving_balancers_ = false;
  Instant balancers_since_{};  // A listing of the balancers must be at least this recent.
  int refusals_ = 0;           // How often AWS has refused the deregistration.
};

}  // namespace drover::hooks
