// What each answer from the cluster, or its absence, leads to.

#include "base/check.h"
#include "base/probe.h"
#include "base/text.h"
#include "core/hooks/termination.h"

namespace drover::hooks {
namespace {

using enum Step;

// silence: time in which nothing was asked, or nothing answered, may have been an outage.
constexpr Duration kMostChargedUnasked = 30s;
constexpr Duration kMostChargedUnanswered = 1s;
// Time for a node that was only cut off to come back and report.
constexpr Duration kTimeToDeclareLoss = 30s;
constexpr Duration kLongestLateJoin = 10min;

}  // namespace

void Termination::go_to(Step step, const Moment& at) {
  // After a failed completion, that call's own back-off sets the pace.
  if (record_.step != kCompleting || step != kConfirming) {
    record_.spent_in_step = {};
    if (requests_.failures() == 0) requests_.no_later_than(at.now);
  }
  record_.step = step;
  store(at);
}

void Termination::take_turn(const Moment& at) {
  CHECK(record_.step == kQueued);
  if (++record_.attempt == 1) record_.first_attempt_at = at.now;
  if (record_.heard_at) record_.heard_at = at.now;  // The wait for a turn is charged to nothing.
  go_to(kDraining, at);
  tell(News::Kind::kProgress, "draining node " + quote(record_.node), at);
}

NodeRequest Termination::next_request(const Moment& at) const {
  const Step step = record_.step;
  if (step == kReopening) {
    const bool has_cordoned = at.settings.drains() && !record_.node.empty();
    return {.looks_afresh = true,
            .reopens = has_cordoned ? NodeRequest::Reopens::kYes : NodeRequest::Reopens::kIfMarked};
  }
  const bool is_skipped = !at.settings.drains() || (step > kForcing && record_.attempt == 0);
  NodeRequest request{
      .cordons = at.settings.drains() &&
                 (step != kRemoving || (record_.node.empty() && !record_.returns_to_pool)),
      .drains = !is_skipped && step >= kDraining && step <= kConfirming,
      .evicts = step != kPausing && !record_.drain_failed,
      .forces = step == kForcing,
      .spares_system_jobs = step != kConfirming && !is_near(at),
      .excludes_from_balancers =
          at.settings.deregisters && step < kRemoving && (step >= kDeregistering || is_near(at)),
      .looks_afresh = step == kFinding || step == kConfirming,
      .max_grace = at.settings.max_grace,
      .first_attempt_at = record_.first_attempt_at,
      .time_left = time_left(at.settings)};
  if (const std::optional<Instant> deadline = record_.deadline())
    request.empty_by = *deadline - std::clamp<Duration>((*deadline - record_.began) / 10, 0s, 10s);
  for (const Hold& hold : record_.holds) {
    if (hold.is_open()) request.mark = write_message(hold.notice);
  }
  return request;
}

// Outages stop these clocks, so more time may turn out to be left.
std::optional<Duration> Termination::time_left(const Settings& settings) const {
  std::optional<Duration> left;
  for (const Hold& hold : record_.holds) {
    if (!hold.is_open() || record_.release != Release::kNone) continue;
    // Until AWS has given the hook's terms, the shortest possible terms are assumed.
    const Terms terms = hold.terms.value_or(Terms{kShortestHeartbeatTimeout});
    Duration held_for = settings.max_time_to_process + (terms.heartbeat_timeout / 2);
    if (!hold.terms) held_for = std::min(held_for, terms.longest_hold() - 1min);
    left = std::min(left.value_or(Duration::max()), held_for - record_.spent);
  }
  if (!settings.forces() || record_.is_advice()) return left;
  Duration until_forced = -record_.spent_in_step;
  if (record_.step != kForcing) {
    constexpr std::int64_t kMostCounted = 1000;  // More could overflow.
    until_forced +=
        std::clamp<std::int64_t>(settings.drain_retries - record_.attempt, 0, kMostCounted) *
        (settings.drain_interval + settings.drain_timeout);
    if (record_.step == kDraining) until_forced += settings.drain_timeout;
    // The drain would begin again.
    if (record_.step > kForcing) until_forced = settings.drain_timeout;
  }
  return std::min(left.value_or(Duration::max()), until_forced + settings.max_grace);
}

std::optional<Duration> Termination::step_limit(const Settings& settings) const {
  switch (record_.step) {
    case kFinding: return settings.join_wait;
    case kDraining:
      // The shorter limit counts from when the node was seen down, since that may be temporary.
      if (!record_.spent_down || settings.drain_timeout_unknown == 0s)
        return settings.drain_timeout;
      return std::max<Duration>(record_.spent_in_step - *record_.spent_down, 0s) +
             settings.drain_timeout_unknown;
    case kPausing: return settings.drain_interval;
    case kForcing:
    case kConfirming: return settings.force_wait();
    case kRemoving: return record_.node.empty() ? kLongestLateJoin : kLongestRemoval;
    case kQueued:
    case kDeregistering:
    case kCompleting:
    case kPooled:
    case kReopening:
    case kDone: return std::nullopt;
  }
  UNREACHABLE();
}

// Requests are frequent at first, and rarer as a step goes on.
Duration Termination::pause_between_requests(const Moment& at) const {
  if (record_.step == kQueued) return 15s;
  const Duration longest = record_.step == kRemoving ? 15s : 5s;
  const Duration pause = std::clamp<Duration>(record_.spent_in_step / 10, 500ms, longest);
  const Duration left = step_limit(at.settings).value_or(0s) - record_.spent_in_step;
  return left > 0s ? std::min(pause, left) : pause;
}

// silence: an outage says nothing about the node, so no step is taken and only the outage's own
// clock runs.
void Termination::on_outage(const Error& error, Instant asked_at, const Moment& at) {
  requests_.failed(error, at.now, 5s, at.random);
  record_.heard_at.reset();
  record_.spent_down.reset();
  if (!record_.outage_since) {
    record_.outage_since = asked_at;
    tell(News::Kind::kTrouble, "waiting for the cluster, which is unreachable: " + error.message,
         at);
  }
  if (at.settings.api_wait && at.now - *record_.outage_since >= *at.settings.api_wait)
    release(Release::kApiWait, at);
  if (record_.step == kRemoving && at.now >= *record_.let_go_at + 48h) {
    tell(News::Kind::kRemovalFailed, "the cluster stayed unreachable, so its node is left", at);
    go_to(kDone, at);
  }
}

void Termination::charge(Instant asked_at, const Moment& at) {
  const std::optional<Instant> before = std::exchange(record_.heard_at, at.now);
  if (!before || record_.step == kQueued) return;
  const Duration time = std::clamp<Duration>(asked_at - *before, 0s, kMostChargedUnasked) +
                        std::min(at.now - asked_at, kMostChargedUnanswered);
  record_.spent += time;
  record_.spent_in_step += time;
  if (record_.spent_down) *record_.spent_down += time;
  if (record_.spent >= at.settings.max_time_to_process) release(Release::kTimeToProcess, at);
}

void Termination::on_node_status(const NodeStatus& status, const Call& call, const Moment& at) {
  if (const std::optional<Instant> since = std::exchange(record_.outage_since, std::nullopt)) {
    probe<"the cluster returns after 24 hours">(at.now - *since > 24h);
    tell(News::Kind::kProgress,
         "the cluster answers again, after " +
             format_duration(std::chrono::round<std::chrono::seconds>(at.now - *since)),
         at);
  }
  charge(call.asked_at, at);
  const auto& request = std::get<NodeRequest>(call.what);
  const NodeStatus before = std::exchange(node_status_, status).value_or(NodeStatus{});
  // A pause tries nothing, and so learns of no obstacle.
  if (!request.evicts && status.obstacle.empty()) node_status_->obstacle = before.obstacle;
  record_.spent_down =
      status.is_down ? std::optional(record_.spent_down.value_or(0s)) : std::nullopt;
  is_excluded_ = request.excludes_from_balancers;
  // The request was made for an earlier step, or before a deadline was known.
  const bool is_outdated =
      requested_in_ != record_.step || request.empty_by != next_request(at).empty_by;
  requests_.succeeded(is_outdated ? at.now : at.now + pause_between_requests(at));
  if (requested_in_ == record_.step) follow_node_status(at);
}

void Termination::follow_node_status(const Moment& at) {
  const bool is_member = !node_status_->node.empty();
  const bool is_time_up =
      record_.spent_in_step >= step_limit(at.settings).value_or(Duration::max());
  if (is_member) {
    probe<"a node joins after its notice">(record_.node.empty() && record_.spent > 0s);
    record_.node = node_status_->node;
  } else if (record_.step >= kQueued && record_.step <= kConfirming && !record_.node.empty()) {
    // A server that has lost its store also reports no node, until the node is back.
    probe<"a node vanishes during its drain">();
    record_.node.clear();
    record_.attempt = 0;
    go_to(kFinding, at);
    return;
  }
  switch (record_.step) {
    case kFinding: follow_search(is_time_up, at); break;
    case kDraining:
    case kPausing:
    case kForcing: follow_drain(is_time_up, at); break;
    case kDeregistering:
      if (record_.is_deregistered || !at.settings.deregisters) go_to(kConfirming, at);
      break;
    case kConfirming: follow_confirmation(is_time_up, at); break;
    case kRemoving: follow_removal(at); break;
    case kReopening:
      if (is_member) tell(News::Kind::kProgress, "it is back in service", at);
      go_to(kDone, at);
      break;
    case kPooled:
    case kQueued:
    case kCompleting:
    case kDone: break;
  }
}

void Termination::follow_search(bool is_time_up, const Moment& at) {
  if (!node_status_->node.empty()) {
    go_to(at.settings.drains() ? kQueued : kDeregistering, at);
    return;
  }
  if (!is_time_up || (record_.spot_warned_at && !record_.is_held())) return;
  tell(News::Kind::kProgress, "it has no node in this cluster", at);
  const bool is_ours = std::ranges::any_of(
      record_.holds, [](const Hold& hold) { return hold.is_open() && hold.notice.is_surely_ours; });
  if (!is_ours) {
    probe<"a hook is left to another cluster">(record_.is_held());
    for (Hold& hold : record_.holds) hold.ending = Ending::kElsewhere;
  }
  go_to(is_ours ? kDeregistering : kDone, at);
}

// silence: nodes that are well look down for a moment after an outage.
bool Termination::is_surely_down() const { return record_.spent_down >= kTimeToDeclareLoss; }

// exit-releases: a node is empty once all its work has exited, or is declared lost with the node.
bool Termination::is_empty(const Moment& at) const {
  if (node_status_->work == 0) return true;
  if (!node_status_->is_down || !node_status_->is_overdue) return false;
  if (record_.spot_warned_at && at.now >= *record_.spot_warned_at + kSpotWarning) return true;
  return is_surely_down() &&
         (record_.step > kForcing ||
          (record_.step == kForcing && record_.spent_in_step >= kTimeToDeclareLoss));
}

void Termination::follow_drain(bool is_time_up, const Moment& at) {
  if (is_empty(at)) {
    end_drain(false, at);
  } else if (is_surely_down() && at.settings.drain_timeout_unknown == 0s) {
    record_.attempt = 0;
    end_drain(false, at);
  } else if (is_time_up) {
    follow_timeout(at);
  }
}

void Termination::follow_timeout(const Moment& at) {
  const Settings& settings = at.settings;
  // A spot interruption has a deadline of its own, and nothing to abandon.
  const bool holds_on =
      !record_.is_advice() && (settings.on_drain_timeout == Settings::OnTimeout::kHold ||
                               (record_.spot_warned_at && !settings.forces()));
  if (record_.step == kPausing) {
    ++record_.attempt;
    go_to(kDraining, at);
  } else if (record_.step == kDraining && (record_.attempt < settings.drain_retries || holds_on)) {
    go_to(kPausing, at);
  } else if (record_.step == kForcing || !settings.forces() || record_.is_advice()) {
    end_drain(true, at);
  } else {
    probe<"a drain is forced">();
    tell(News::Kind::kForced,
         fmt::format("after {}, what is left on node {} is stopped whatever its budget",
                     count_of(record_.attempt, "attempt"), quote(record_.node)),
         at);
    go_to(kForcing, at);
  }
}

void Termination::end_drain(bool has_failed, const Moment& at) {
  probe<"a drain fails">(has_failed);
  record_.drain_failed = has_failed;
  tell(has_failed ? News::Kind::kDrainFailed : News::Kind::kDrained,
       fmt::format("node {} {}", quote(record_.node),
                   has_failed ? "could not be drained in time" : "is drained"),
       at);
  go_to(record_.is_advice() ? kDone : kDeregistering, at);
}

void Termination::follow_confirmation(bool is_time_up, const Moment& at) {
  const bool is_skipped =
      !at.settings.drains() || (is_surely_down() && at.settings.drain_timeout_unknown == 0s);
  if (!is_skipped && !record_.drain_failed && !node_status_->node.empty()) {
    if (record_.attempt == 0 || !is_empty(at)) {
      probe<"work appears after a drain">();
      go_to(kQueued, at);
      return;
    }
    if (node_status_->system_work > 0 && !is_time_up) return;
    record_.drain_failed = node_status_->system_work > 0;
  }
  if (record_.is_held()) {
    complete_holds(at);
  } else {
    let_go(at);
  }
}

void Termination::let_go(const Moment& at) {
  if (record_.holds.empty() && !record_.node.empty() && record_.spot_warned_at) {
    const bool is_drained = record_.step > kForcing && !record_.drain_failed;
    tell(is_drained ? News::Kind::kProcessed : News::Kind::kFailed,
         is_drained ? "it is ready for its interruption"
                    : "its interruption came before the drain's end",
         at);
  }
  record_.let_go_at = at.now;
  if (record_.returns_to_pool && !record_.spot_warned_at) {
    if (!pool_.is_out()) pool_.succeeded(at.now + kBetweenPoolChecks);
    go_to(kPooled, at);
    return;
  }
  const bool is_stranger = record_.holds.empty() && record_.node.empty();
  go_to(is_stranger || record_.is_advice() ? kDone : kRemoving, at);
}

void Termination::follow_removal(const Moment& at) {
  const bool is_time_up = record_.spent_in_step >= step_limit(at.settings);
  if (node_status_->node.empty()) {
    if (is_time_up || !record_.node.empty()) go_to(kDone, at);
  } else if (node_status_->is_down) {
    // The removal takes the place of the next request, so that the two never overlap.
    std::optional<Instant> ignored;
    requests_.succeeded(at.now);
    if (requests_.begin(at.now, ignored)) ask(RemoveNode{}, at);
  } else if (is_time_up) {
    tell(News::Kind::kRemovalFailed,
         fmt::format("node {} is still up, so it stays, cordoned", quote(record_.node)), at);
    go_to(kDone, at);
  }
}

void Termination::on_removal(const Result<Reply>& reply, const Moment& at) {
  requests_.succeeded(at.now + pause_between_requests(at));
  if (record_.step != kRemoving || (!reply && record_.spent_in_step < kLongestRemoval)) return;
  if (reply) {
    tell(News::Kind::kRemoved, fmt::format("node {} is down, and removed", quote(record_.node)),
         at);
  } else {
    tell(News::Kind::kRemovalFailed, "cannot remove its node: " + reply.error().message, at);
  }
  go_to(kDone, at);
}

}  // namespace drover::hooks
