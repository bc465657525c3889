#pragma once

#include <set>

#include "core/cluster/placement/want.h"

namespace drover::cluster {

// Which job or job set to plan next. from-state: this is only an index, and marking every job
// rebuilds it.
//
// The highest priority goes first. Within one priority jobs take turns, and large jobs have their
// own queue so that a small job does not wait for them all. Jobs that wait for room are planned
// again, oldest first, when a node that could take them gains room.
class Agenda {
 public:
  static constexpr int kAboveAll =
      1000;  // The priority of a stop, which never waits for a placement.

  struct Turn {
    Serial job;
    std::string_view trigger;  // What to call the evaluation, if the pass needs one.
  };

  // Which queue is served first when priorities are equal.
  enum class Favour : std::uint8_t {
    kWaiting,  // Jobs that wait for room, then small jobs.
    kSmall,    // Small jobs, then large jobs.
    kLarge,    // Large jobs, then small jobs.
  };

  void mark(Serial job, int priority, std::string_view trigger, bool is_large = false);
  // Continues a marked job whose pass was cut short. The job stays first in its queue until it has
  // made a thousand changes, so that scarce room completes one job and not half of two. If it was
  // waiting for room, it is offered room again before any younger job.
  void go_on(Serial job, std::size_t changes);
  void unmark(Serial job);
  // Replaces what the job waited for.
  void await(Serial job, int priority, std::optional<Want> want, std::optional<Instant> look_again);
  // Moves the job's next pass forward to `moment`, if it was due later.
  void wake_by(Serial job, int priority, Instant moment);
  void await_health(Serial job, bool awaits);
  void forget(Serial job);
  void room_freed(Uuid node);
  void nodes_changed() { ++room_changes_; }
  [[nodiscard]] std::uint64_t room_changes() const { return room_changes_; }

  [[nodiscard]] bool is_marked(Serial job) const { return marks_.contains(job); }
  [[nodiscard]] bool awaits_health(Serial job) const { return health_watchers_.contains(job); }
  [[nodiscard]] bool has_work() const { return !marks_.empty() || !freed_.empty(); }
  [[nodiscard]] std::optional<Instant> wake_at() const;
  // Calls `mark` for each job whose time has come.
  void wake(Instant now, const std::function<void(Serial)>& mark);
  // Without `with_large`, returns nothing while a large job is first.
  std::optional<Turn> next(const Sites& sites, Favour favour, bool with_large);

 private:
  using Position = std::pair<int, std::uint64_t>;  // Negated priority, then a ticket or a serial.
  using Queue = std::map<Position, Turn>;
  struct Mark {
    Position place;
    bool is_large;
  };
  struct Wait {
    int priority;
    std::optional<Instant> until;
  };

  std::optional<Position> first_that_may_fit(const Sites& sites);

  Queue& line_of(bool is_large) { return is_large ? large_ : small_; }

  Queue small_;
  Queue large_;
  std::map<Serial, Mark> marks_;
  std::pair<Serial, std::size_t> streak_;  // A job, and its changes since it came first.
  std::uint64_t last_ticket_ = 0;

  std::map<Serial, Wait> waits_;
  std::set<std::pair<Instant, Serial>> alarms_;
  std::map<Position, Want> wants_;
  std::set<Serial> health_watchers_;
  std::set<Uuid> freed_;
  std::uint64_t room_changes_ = 0;
  Position offered_up_to_;  // The waiting jobs before this place have been offered `freed_`.
};

}  // namespace drover::cluster
