// Handles the termination of the node's own machine. None of this needs a server.
#include <algorithm>

#include "base/probe.h"
#include "core/node/runner.h"

namespace drover::node {

namespace {

using NoticeKind = model::TerminationNotice::Kind;

constexpr Duration kLongestLead = 1h;  // An event that is further off is not acted on yet.
// The least time that a stop is given, since an immediate kill is no better than the machine's end.
constexpr Duration kShortestStop = 10s;
constexpr Duration kShortestShutdown = 5min;

bool has_live_task(const Alloc& alloc) {
  return std::ranges::any_of(alloc.tasks, [](const Task& task) { return task.live() != nullptr; });
}

}  // namespace

Countdown Runner::count_down(const model::TerminationNotice& notice, Instant now) const {
  Countdown countdown{notice, config_.boot};
  if (notice.kind == NoticeKind::kAdvice) return countdown;

  // Some time is kept back for sending the last reports.
  const Duration usable = notice.time_left - std::clamp<Duration>(notice.time_left / 10, 0s, 10s);
  const Duration span = std::max(usable, kShortestStop);
  countdown.overrun = span - std::max(usable, Duration{});
  countdown.system_from = countdown.deadline = now + span;
  for (const auto& [serial, id] : unended_) {
    if (!job_of(*find(id)).is_system()) continue;
    countdown.system_from =
        std::min(countdown.system_from,
                 countdown.deadline -
                     model::system_share(group_of(*find(id)), node_->max_kill_timeout, span));
  }
  return countdown;
}

void Runner::hear_notices(const std::vector<model::TerminationNotice>& notices, bool is_whole,
                          Now now) {
  std::optional<Countdown>& current = membership_.termination;
  const auto is_current = [&](const std::string& id) {
    return current && current->notice.id == id;
  };
  std::optional<Countdown> next = is_whole ? std::nullopt : current;
  for (const model::TerminationNotice& notice : notices) {
    if (!is_current(notice.id) && notice.time_left > kLongestLead) continue;
    Countdown heard = count_down(notice, now.steady);
    // from-state: a repeated notice can only bring its deadline closer.
    if (is_current(notice.id) && heard.deadline > current->deadline - model::kLeastChangeOfNotice)
      heard = *current;
    if (!next || heard.deadline < next->deadline) next = std::move(heard);
  }
  if (next ? is_current(next->notice.id) && next->deadline == current->deadline : !current) return;
  probe<"a termination notice is withdrawn">(!next);
  current = std::move(next);
  store_membership();
  note_new_countdown(now);
}

void Runner::shut_down(Now now) {
  if (shutdown_) return;
  const Duration limit =
      std::clamp<Duration>(6 * node_->max_kill_timeout, kShortestShutdown, kLongestShutdown);
  shutdown_ = count_down({"shutdown", NoticeKind::kShutdown, "The machine is shutting down", limit},
                         now.steady);
  note_new_countdown(now);
}

void Runner::note_new_countdown(Now now) {
  describe_node();
  // Every allocation is advanced again, since the set of held starts has changed.
  for (const auto& [serial, id] : unended_) deadlines_[id] = now.steady;
  follow_countdown(now);
}

bool Runner::has_cloud_deadline() const {
  return membership_.termination && membership_.termination->notice.kind == NoticeKind::kDeadline;
}

const Countdown* Runner::binding_countdown() const {
  if (has_cloud_deadline() &&
      (!shutdown_ || membership_.termination->deadline < shutdown_->deadline))
    return &*membership_.termination;
  return shutdown_ ? &*shutdown_ : nullptr;
}

std::optional<model::TerminationNotice> Runner::termination_notice(Now now) const {
  const std::optional<Countdown>& told =
      shutdown_ && !has_cloud_deadline() ? shutdown_ : membership_.termination;
  if (!told) return std::nullopt;
  model::TerminationNotice notice = told->notice;
  if (notice.kind != NoticeKind::kAdvice) notice.time_left = told->deadline - now.steady;
  return notice;
}

// keeps-data: such work pauses for a shutdown, so that a reboot does not move it to an empty disk.
bool Runner::pauses(const Alloc& alloc) const {
  if (!shutdown_ || has_cloud_deadline() || alloc.ending) return false;
  const model::Group& group = group_of(alloc);
  const model::DisconnectStrategy policy = group.disconnect_policy();
  return group.ephemeral_disk.is_handed_on() || !policy.replace || policy.lost_after > 0s;
}

bool Runner::has_stopped(const Alloc& alloc) const {
  return alloc.outcome || (pauses(alloc) && !has_live_task(alloc));
}

bool Runner::has_stopped() const {
  return std::ranges::all_of(unended_,
                             [&](const auto& entry) { return has_stopped(*find(entry.second)); });
}

bool Runner::has_unrecorded_ends() const {
  return allocs_.size() >
         unended_.size() + collectable_.size() + kept_.size() + wanted_disks_.size();
}

bool Runner::has_disk_to_hand_on() const {
  return std::ranges::any_of(wanted_disks_,
                             [&](Uuid id) { return group_of(*find(id)).ephemeral_disk.migrate; });
}

// A server that knows of the deadline moves work sooner, within its budgets. With no server nothing
// could replace the work, so each allocation runs until its last moment.
void Runner::follow_countdown(Now now) {
  std::optional<Instant> next;
  bool others_have_stopped = true;
  for (const bool of_system_jobs : {false, true}) {
    const bool is_due = shutdown_ && others_have_stopped;
    for (const auto& [serial, id] :
         binding_countdown() == nullptr ? decltype(unended_){} : unended_) {
      if (job_of(*find(id)).is_system() != of_system_jobs) continue;
      pull_forward(next, count_down_for(id, is_due, now));
      others_have_stopped &= find(id) == nullptr || has_stopped(*find(id));
    }
  }
  countdown_due_ = next;
}

// Returns when its stop must begin, if that is still to come.
std::optional<Instant> Runner::count_down_for(Uuid id, bool is_due, Now now) {
  const Countdown& countdown = *binding_countdown();
  const Alloc& alloc = *find(id);
  const Instant end = job_of(alloc).is_system() ? countdown.deadline : countdown.system_from;
  const Instant last_moment =
      end - countdown.overrun -
      model::time_to_leave(group_of(alloc), node_->max_kill_timeout, countdown.notice.time_left);
  if (!alloc.ending && !is_due && now.steady < last_moment) return last_moment;
  if (pauses(alloc)) {
    const bool goes_on = std::ranges::any_of(alloc.tasks, [](const Task& task) {
      return task.live() != nullptr && !task.live()->restart_asked;
    });
    if (goes_on) step(id, now, [&](Lifecycle& life) { life.pause(countdown.notice.cause); });
  } else if (!alloc.ending ||
             alloc.ending->deadline.value_or(Instant::max()) > std::max(end, now.steady)) {
    probe<"a node stops work for its machine's end by itself">(!alloc.ending);
    step(id, now,
         [&](Lifecycle& life) { life.leave_machine(countdown.notice.cause, end - now.steady); });
  }
  return std::nullopt;
}

}  // namespace drover::node
