#include "core/cluster/disruption/departures.h"

#include <algorithm>

#include "base/probe.h"
#include "core/cluster/jobs/plan/reasons.h"

namespace drover::cluster {
namespace {

using enum Departure;

// Time for the order to reach the node, and for its report to come back.
constexpr Duration kDrainMargin = 1s;

bool is_out_of_service(const NodeRecord& host) {
  return host.is_unhealthy() &&
         std::ranges::count(host.taints, model::kOutOfService, &model::Taint::key) > 0;
}

Duration stop_time(const model::Group& group, const NodeRecord& host) {
  return model::longest_stop(group, host.node.max_kill_timeout, model::Urgency::kGraceful);
}

}  // namespace

Departure Departures::judge(const Alloc& alloc) {
  const Sites& sites = in_.state.sites();
  const Site& site = sites.of(alloc.node);
  const Departure otherwise = alloc.move_to && alloc.wanted() ? kRebalance : kNone;
  if (!site.troubled) return otherwise;
  if (!alloc.wanted()) return judge_stopping(alloc, *site.record);
  const model::Group* group = in_.spec.find_group(alloc.slot.group);
  if (group == nullptr || in_.spec.stop) return kNone;
  const Departure by_taints = judge_taints(alloc, *site.record, *group);
  if (by_taints == kLost || by_taints == kEvicted) return by_taints;
  // The stop time comes from the version that the allocation runs, not the current one.
  const Departure by_drain =
      site.record->is_draining() ? judge_drain(alloc, site, in_.state.group_of(alloc)) : kNone;
  if (by_drain != kNone) return by_drain;
  return by_taints != kNone ? by_taints : otherwise;
}

// way-out: a stopping allocation on an unhealthy node is lost once its stop could have finished,
// with no answer from the node and regardless of the zone's rate limit.
Departure Departures::judge_stopping(const Alloc& alloc, const NodeRecord& host) {
  if (!host.is_unhealthy()) return kNone;
  const Instant lost_at = std::max(
      {alloc.stop()->deadline, host.down_since ? Instant{} : *host.taint_due, in_.patient_until});
  if (is_out_of_service(host) || is_due(lost_at)) return kLost;
  if (in_.explain) in_.explain(alloc.id, awaits_loss(host, alloc, lost_at));
  return kNone;
}

Departure Departures::judge_taints(const Alloc& alloc, const NodeRecord& host,
                                   const model::Group& group) {
  Departure departure = kNone;
  for (const model::Taint& taint : host.taints) {
    if (!taint.evicts()) continue;
    const std::optional<Instant> until = model::tolerated_until(taint, group.tolerations);
    if (until && (*until == taint.time_added || is_due(*until))) {
      if (taint.key != model::kUnreachable)
        return taint.key == model::kOutOfService && host.down_since ? kLost : kEvicted;
      departure = judge_silence(alloc, host, group, *until);
    } else if (in_.explain && (until || taint.is_automatic())) {
      in_.explain(alloc.id,
                  {Code::kTolerating,
                   fmt::format("Allocation {} tolerates the taint {} of node {}",
                               alloc.id.short_text(), taint.text(), quote(host.node.name)),
                   taint.time_added, until,
                   model::remedy("alloc stop", {alloc.id.short_text()}, in_.spec.namespace_)});
    }
  }
  return departure;
}

Departure Departures::judge_silence(const Alloc& alloc, const NodeRecord& host,
                                    const model::Group& group, Instant tolerated_until) {
  const model::DisconnectStrategy policy = group.disconnect_policy();
  const Instant down_since = host.down_since.value_or(tolerated_until);
  Instant given_up = in_.patient_until;
  if (policy.stop_on_client_after)
    given_up =
        std::max(given_up, down_since + *policy.stop_on_client_after + stop_time(group, host));
  const Instant lost_at =
      policy.lost_after > 0s ? std::max(given_up, down_since + policy.lost_after) : given_up;
  if (policy.replace && is_due(lost_at)) return kLost;
  if (in_.explain && policy.replace) in_.explain(alloc.id, awaits_loss(host, alloc, lost_at));
  if (in_.explain && !policy.replace) {
    in_.explain(
        alloc.id,
        {Code::kUnreachable,
         fmt::format("Node {} is down, and the disconnect block of {} forbids a replacement",
                     quote(host.node.name), alloc.id.short_text()),
         down_since,
         {},
         model::remedy("alloc stop", {alloc.id.short_text()}, in_.spec.namespace_)});
  }
  return policy.replace && !in_.spec.is_system() && is_due(given_up) && has_retry_left(alloc, group)
             ? kStandIn
             : kNone;
}

// A stand-in is a second copy of work that may still run. As in Nomad, it needs a reschedule
// attempt.
bool Departures::has_retry_left(const Alloc& alloc, const model::Group& group) {
  const std::optional<model::ReschedulePolicy>& policy = group.reschedule_policy;
  if (!policy || policy->unlimited) return policy.has_value();
  const auto used = std::ranges::count_if(alloc.retries, [&](const model::Retry& retry) {
    return !is_due(retry.at + policy->interval);
  });
  probe<"a silent node's work gets no stand-in">(used >= policy->attempts);
  if (used >= policy->attempts && in_.explain)
    in_.explain(
        alloc.id,
        {.code = Code::kUnreachable,
         .message = fmt::format(
             "Allocation {} gets no stand-in, since its reschedule block has no attempt left",
             alloc.id.short_text()),
         .remedy = model::remedy("alloc stop", {alloc.id.short_text()}, in_.spec.namespace_)});
  return used < policy->attempts;
}

Departure Departures::judge_drain(const Alloc& alloc, const Site& site, const model::Group& group) {
  const NodeRecord& host = *site.record;
  const Drain& drain = *host.drain;
  if (drain.spares(alloc)) return kNone;
  std::optional<Instant> last_moment = drain.system_from;
  if (last_moment && !in_.spec.is_system())
    *last_moment -= kDrainMargin + model::time_to_leave(group, host.node.max_kill_timeout,
                                                        *last_moment - drain.updated_at);
  if (last_moment && is_due(*last_moment)) {
    probe<"a drain's deadline comes">();
    return kDrained;
  }
  const bool comes_last =
      in_.spec.is_system() &&
      std::ranges::any_of(site.tenants, [](const Alloc* tenant) { return !tenant->slot.node; });
  if (!comes_last && (drain.spec.is_forced() || in_.spec.type == "system")) return kDrained;
  if (!in_.spec.is_system() && !in_.spec.is_batch()) return kDrain;
  if (in_.explain) {
    in_.explain(alloc.id,
                {Code::kAwaitsEnd,
                 fmt::format("Allocation {} of job {} stays on node {} until {}",
                             alloc.id.short_text(), quote(in_.spec.id), quote(host.node.name),
                             in_.spec.is_batch() ? "it has finished" : "all other work has left"),
                 drain.started_at, last_moment,
                 model::remedy("node drain -enable -force", {alloc.node.short_text()})});
  }
  return kNone;
}

}  // namespace drover::cluster
