#pragma once

#include <set>

#include "core/cluster/placement/want.h"

namespace drover::cluster {

// Which job or job set to look at next. from-state: this is only an index, and marking every job
// rebuilds it.
//
// The highest priority goes first. Within one priority jobs take turns, the large ones in a line of
// their own, so that a small job does not wait for them all. Jobs that wait for room come up,
// oldest first, when a node that could take them has gained some.
class Agenda {
 public:
  static constexpr int kAboveAll =
      1000;  // The priority of a stop, which never waits for a placement.

  struct Turn {
    Serial job;
    std::string_view trigger;  // What to call the evaluation, if the pass needs one.
  };

  // Which line has the turn, where priorities are equal.
  enum class Favour : std::uint8_t {
    kWaiting,  // Then the small.
    kSmall,    // Then the large.
    kLarge,    // Then the small.
  };

  void mark(Serial job, int priority, std::string_view trigger, bool is_large = false);
  // For a job that its pass has left unfinished, and that is marked. It stays first in its line
  // until it has made a thousand changes: room that is short then completes one job, not half of
  // two. If it was waiting for room, it is offered that again before any younger job.
  void go_on(Serial job, std::size_t changes);
  void unmark(Serial job);
  // Replaces what the job waited for.
  void await(Serial job, int priority, std::optional<Want> want, std::optional<Instant> look_again);
  // Brings its next look forward to this moment, if it was later.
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
  // Has the jobs whose time has come marked.
  void wake(Instant now, const std::function<void(Serial)>& mark);
  // Without `with_large`, it gives nothing while a large job is first.
  std::optional<Turn> next(const Sites& sites, Favour favour, bool with_large);

 private:
  using Place = std::pair<int, std::uint64_t>;  // Negated priority, then a ticket or a serial.
  using Line = std::map<Place, Turn>;
  struct Mark {
    Place place;
    bool is_large;
  };
  struct Wait {
    int priority;
    std::optional<Instant> until;
  };

  std::optional<Place> first_that_may_fit(const Sites& sites);

  Line& line_of(bool is_large) { return is_large ? large_ : small_; }

  Line small_;
  Line large_;
  std::map<Serial, Mark> marks_;
  std::pair<Serial, std::size_t> streak_;  // A job, and its changes since it came first.
  std::uint64_t last_ticket_ = 0;

  std::map<Serial, Wait> waits_;
  std::set<std::pair<Instant, Serial>> alarms_;
  std::map<Place, Want> wants_;
  std::set<Serial> health_watchers_;
  std::set<Uuid> freed_;
  std::uint64_t room_changes_ = 0;
  Place offered_up_to_;  // Those before this have been offered `freed_`.
};

}  // namespace drover::cluster
