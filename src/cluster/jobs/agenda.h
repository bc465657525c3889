#pragma once

#include <set>

#include "cluster/placement/placer.h"

namespace drover::cluster {

// Which job or job set to look at next. from-state: this is only an index, and marking every job
// rebuilds it.
//
// The highest priority goes first, and within one priority jobs take turns. Jobs that wait for room
// come up, oldest first, when a node that could take them has gained some.
class Agenda {
 public:
  struct Turn {
    Serial job;
    std::string_view trigger;  // What to call the evaluation, if the pass needs one.
  };

  void mark(Serial job, int priority, std::string_view trigger);
  void unmark(Serial job);
  // Replaces what the job waited for.
  void await(Serial job, int priority, std::optional<Want> want, std::optional<Instant> look_again);
  // Brings its next look forward to this moment, if it was later.
  void wake_by(Serial job, int priority, Instant moment);
  void await_health(Serial job, bool awaits);
  void forget(Serial job);
  void room_freed(Uuid node);

  [[nodiscard]] bool is_marked(Serial job) const { return marks_.contains(job); }
  [[nodiscard]] bool awaits_health(Serial job) const { return health_watchers_.contains(job); }
  [[nodiscard]] bool has_work() const { return !queue_.empty() || !freed_.empty(); }
  [[nodiscard]] std::optional<Instant> wake_at() const;
  // Marks the jobs whose time has come.
  void wake(Instant now);
  // `marked_first` keeps a long line of waiting jobs from starving the marked ones of its priority.
  std::optional<Turn> next(const Sites& sites, bool marked_first);

 private:
  using Place = std::pair<int, std::uint64_t>;  // Negated priority, then a ticket or a serial.
  struct Wait {
    int priority;
    std::optional<Instant> until;
  };

  std::optional<Place> first_that_may_fit(const Sites& sites);

  std::map<Place, Turn> queue_;
  std::map<Serial, Place> marks_;
  std::uint64_t last_ticket_ = 0;

  std::map<Serial, Wait> waits_;
  std::set<std::pair<Instant, Serial>> alarms_;
  std::map<Place, Want> wants_;
  std::set<Serial> health_watchers_;
  std::set<Uuid> freed_;
  Place offered_up_to_;  // Those before this have been offered `freed_`.
};

}  // namespace drover::cluster
