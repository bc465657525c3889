#include "cluster/jobs/agenda.h"

#include <algorithm>
#include <limits>

namespace drover::cluster {

void Agenda::mark(Serial job, int priority, std::string_view trigger) {
  if (const Place* place = lookup(marks_, job)) {
    if (place->first == -priority) return;
    queue_.erase(*place);
  }
  queue_[marks_[job] = {-priority, ++last_ticket_}] = {job, trigger};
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
  if (const auto place = marks_.extract(job)) queue_.erase(place.mapped());
}

void Agenda::room_freed(Uuid node) {
  if (wants_.empty()) return;
  freed_.insert(node);
  offered_up_to_ = {std::numeric_limits<int>::min(), 0};
}

std::optional<Instant> Agenda::wake_at() const {
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

void Agenda::wake(Instant now) {
  while (!alarms_.empty() && alarms_.begin()->first <= now) {
    const Serial job = alarms_.extract(alarms_.begin()).value().second;
    if (!is_marked(job)) mark(job, waits_.at(job).priority, "node-update");
  }
}

std::optional<Agenda::Place> Agenda::first_that_may_fit(const Sites& sites) {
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

std::optional<Agenda::Turn> Agenda::next(const Sites& sites, bool marked_first) {
  const std::optional<Place> waiting = first_that_may_fit(sites);
  if (waiting &&
      (queue_.empty() || waiting->first + (marked_first ? 1 : 0) <= queue_.begin()->first.first)) {
    ++offered_up_to_.second;
    unmark(waiting->second);
    return Turn{waiting->second, "queued-allocs"};
  }
  if (queue_.empty()) return std::nullopt;
  const Turn turn = queue_.extract(queue_.begin()).mapped();
  marks_.erase(turn.job);
  return turn;
}

}  // namespace drover::cluster
