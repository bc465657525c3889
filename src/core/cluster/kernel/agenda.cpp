#include "core/cluster/kernel/agenda.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/cluster/jobs/wakeups.h"

namespace drover::cluster {

void Agenda::mark(Serial job, int priority, std::string_view trigger, bool is_large) {
  if (const Mark* old = lookup(marks_, job); old != nullptr && old->place.first == -priority)
    return;
  unmark(job);
  const Mark& fresh = marks_[job] = {{-priority, ++last_ticket_}, is_large};
  line_of(is_large)[fresh.place] = {job, trigger};
}

void Agenda::go_on(Serial job, std::size_t changes) {
  constexpr std::size_t kChangesPerTurn = 1000;
  streak_ = {job, changes + (streak_.first == job ? streak_.second : 0)};
  if (const Wait* wait = lookup(waits_, job);
      wait != nullptr && wants_.contains({-wait->priority, job}))
    offered_up_to_ = std::min(offered_up_to_, Position{-wait->priority, job});
  Mark& mark = marks_.at(job);
  Queue& line = line_of(mark.is_large);
  const Position front{mark.place.first, 0};
  if (streak_.second >= kChangesPerTurn || line.contains(front)) {
    streak_ = {};
    return;
  }
  line[front] = line.extract(std::exchange(mark.place, front)).mapped();
}

void Agenda::await(Serial job, int priority, std::optional<Want> want,
                   std::optional<Instant> look_again) {
  if (const auto old = waits_.extract(job)) {
    wants_.erase({-old.mapped().priority, job});
    if (old.mapped().until) alarms_.erase({*old.mapped().until, job});
  }
  if (want || look_again) waits_[job] = {priority, look_again};
  if (want) wants_[{-priority, job}] = *std::move(want);
  if (look_again) alarms_.emplace(*look_again, job);
}

void Agenda::wake_by(Serial job, int priority, Instant moment) {
  std::optional<Instant>& until = waits_.try_emplace(job, Wait{priority, {}}).first->second.until;
  if (until && alarms_.erase({*until, job}) > 0) moment = std::min(moment, *until);
  until = moment;
  alarms_.emplace(moment, job);
}

void Agenda::await_health(Serial job, bool awaits) {
  if (awaits) health_watchers_.insert(job);
  if (!awaits) health_watchers_.erase(job);
}

void Agenda::forget(Serial job) {
  await_health(job, false);
  await(job, 0, std::nullopt, std::nullopt);
  unmark(job);
}

void Agenda::unmark(Serial job) {
  if (const auto mark = marks_.extract(job))
    line_of(mark.mapped().is_large).erase(mark.mapped().place);
}

void Agenda::room_freed(Uuid node) {
  ++room_changes_;
  if (wants_.empty()) return;
  freed_.insert(node);
  offered_up_to_ = {std::numeric_limits<int>::min(), 0};
}

std::optional<Instant> Agenda::wake_at() const {
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

void Agenda::wake(Instant now, const std::function<void(Serial)>& mark) {
  while (!alarms_.empty() && alarms_.begin()->first <= now) {
    const Serial job = alarms_.extract(alarms_.begin()).value().second;
    if (!is_marked(job)) mark(job);
  }
}

std::optional<Agenda::Position> Agenda::first_that_may_fit(const Sites& sites) {
  std::vector<const Site*> freed;
  for (const Uuid node : freed_) {
    if (const std::optional<Row> row = sites.find(node)) freed.push_back(&sites[*row]);
  }
  for (auto entry = wants_.lower_bound(offered_up_to_); !freed.empty() && entry != wants_.end();
       ++entry) {
    const auto may_fit = [&](const Site* site) { return entry->second.may_fit(*site); };
    if (std::ranges::any_of(freed, may_fit) && entry->second.may_fit_in_all(sites))
      return offered_up_to_ = entry->first;
  }
  freed_.clear();
  return std::nullopt;
}

std::optional<Agenda::Turn> Agenda::next(const Sites& sites, Favour favour, bool with_large) {
  const auto rank_of = [](const Queue& line) {
    return line.empty() ? std::numeric_limits<int>::max() : line.begin()->first.first;
  };
  const bool takes_large =
      rank_of(large_) < rank_of(small_) ||
      (rank_of(large_) == rank_of(small_) && favour == Favour::kLarge && with_large);
  Queue& line = line_of(takes_large);
  const std::optional<Position> waiting = first_that_may_fit(sites);
  const Mark* mark = waiting ? lookup(marks_, waiting->second) : nullptr;
  const bool is_paused = mark != nullptr && mark->is_large && !with_large;
  if (waiting && !is_paused &&
      waiting->first + (favour == Favour::kWaiting ? 0 : 1) <= rank_of(line)) {
    ++offered_up_to_.second;
    unmark(waiting->second);
    return Turn{waiting->second, "queued-allocs"};
  }
  if (line.empty() || (takes_large && !with_large)) return std::nullopt;
  const Turn turn = line.extract(line.begin()).mapped();
  marks_.erase(turn.job);
  return turn;
}

}  // namespace drover::cluster
