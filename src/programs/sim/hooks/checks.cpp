// The witness's part for hooks. It judges by the truth, and never by a handler's own clocks.

#include "core/protocol/stored_hooks.h"
#include "programs/sim/hooks/cloud.h"

namespace drover::sim {
namespace {

// For a few calls, their back-offs and the pause between two requests.
constexpr Duration kReaction = 30s;
// Outages up to this long may escape every request, so they count as uptime.
constexpr Duration kUnseenOutages = 15s;

}  // namespace

void Cloud::require(bool holds, Guarantee guarantee, const std::string& id, std::string_view what) {
  if (!holds) witness_.report(Violation{guarantee, fmt::format("{} {}", id, what)});
}

void Cloud::note_lost_store() {
  for (auto& [id, instance] : instances)
    instance.start_is_known &= !instance.hook && !instance.interrupted_at;
}

bool Cloud::was_served_since(Instant moment) const {
  return !agents.empty() && throttled_until + kReaction < moment &&
         std::ranges::all_of(
             agents,
             [&](const auto& agent) { return agent.second.last_trouble() + kReaction < moment; });
}

bool Cloud::may_have_released(const Instance& instance) const {
  if (!instance.noticed_at) return false;
  const Duration up = uptime() - instance.uptime_at_notice;
  const Duration down = stage_.now() - *instance.noticed_at - up;
  // A handler that is away does not see one outage end and the next begin.
  const Duration outage = was_served_since(*instance.noticed_at) ? down + kReaction : down + up;
  return up + kReaction >= settings.max_time_to_process ||
         (settings.api_wait && down > 0s && outage >= *settings.api_wait);
}

bool Cloud::has_used_its_attempts(const Instance& instance) const {
  const Duration attempt = instance.is_down(stage_.now())
                               ? std::min(settings.drain_timeout, settings.drain_timeout_unknown)
                               : settings.drain_timeout;
  const Instant began = std::min(instance.noticed_at.value_or(Instant::max()),
                                 instance.interrupted_at.value_or(Instant::max()));
  const Duration slack = was_served_since(began) ? kUnseenOutages : kUnseenOutages + 3 * kReaction;
  return settings.on_drain_timeout != hooks::Settings::OnTimeout::kHold &&
         uptime() - instance.uptime_at_first_word.value_or(0s) + slack >=
             settings.drain_retries * attempt;
}

void Cloud::check_deletion(const hooks::Notice& notice, const HookAgent& agent) {
  const std::vector<hooks::Record> stored = protocol::decode_hooks(agent.disk.rows()).value();
  require(notice.kind == hooks::Notice::Kind::kRebalance ||
              std::ranges::count(stored, notice.instance, &hooks::Record::instance) == 1,
          Guarantee::kFromState, notice.instance, "has its message deleted before it is stored");
}

void Cloud::check_completion(const std::string& id, bool abandons, const hooks::Call& call,
                             const HookAgent& asker) {
  const Instant now = stage_.now();
  Instance& instance = instances.at(id);
  instance.reap(now);
  // The handler decided on information that was slightly old, or older if it was frozen.
  const Instant decided = call.asked_at - 2 * latency;
  if (asker.last_trouble() >= decided) return;
  require(is_api_up() || api_changed_at_ >= decided, Guarantee::kSilence, id,
          "is given up while its cluster is unreachable");
  if (abandons) {
    require(refuses_deregistration || has_used_its_attempts(instance), Guarantee::kSilence, id,
            "is abandoned before its drain has had its time");
    const bool was_undisturbed = agents.size() == 1 && instance.noticed_at &&
                                 was_served_since(*instance.noticed_at) && !instance.flapped_at &&
                                 !instance.is_down(now) && !instance.was_advised;
    require(!settings.forces() || !was_undisturbed || refuses_deregistration ||
                std::ranges::none_of(instance.pods,
                                     [&](const Instance::Pod& each) {
                                       return each.pod.told_at &&
                                              *each.pod.told_at + each.first_grace >
                                                  now + kReaction;
                                     }),
            Guarantee::kOneStop, id, "is abandoned with a pod whose grace never fitted");
    return;
  }
  require(!settings.deregisters || now >= instance.balanced_until, Guarantee::kOrder, id,
          "is given up while it is in a load balancer");
  if (!settings.drains() || instance.is_down(now) || instance.joins_at >= decided) return;
  require(!instance.has_pod_from_before(decided), Guarantee::kExitReleases, id,
          "is given up before its pods have exited");
}

void Cloud::check_override(const std::string& id, const Instance::Pod& pod) {
  const Instance& instance = instances.at(id);
  std::optional<Instant> deadline;
  if (instance.interrupted_at) deadline = *instance.interrupted_at + hooks::kSpotWarning;
  if (instance.noticed_at) pull_forward(deadline, *instance.noticed_at + terms.longest_hold());
  require(stage_.now() + pod.pod.grace + kReaction >= deadline.value_or(Instant::max()) ||
              may_have_released(instance) || (settings.forces() && has_used_its_attempts(instance)),
          Guarantee::kBudget, id, "has a budget overridden before its drain has had its time");
}

void Cloud::check_lapse(const std::string& id) {
  const Instance& instance = instances.at(id);
  // With no message, a hook waits for the next survey, and may seem to be another cluster's.
  require(!was_served_since(instance.beat_at) || !instance.start_is_known ||
              may_have_released(instance),
          Guarantee::kSilence, id, "loses its heartbeats while there is still time to wait");
}

void Cloud::check_deadline(const std::string& id) {
  Instance& instance = instances.at(id);
  instance.reap(stage_.now());
  const Instant since = stage_.now() - hooks::kSpotWarning;
  if (instance.is_gone || !instance.start_is_known || !settings.drains() ||
      instance.is_down(stage_.now()) || !is_api_up() ||
      std::max(api_changed_at_, instance.joins_at) >= since || !was_served_since(since))
    return;
  // No one can shorten a grace that began before the warning.
  if (std::ranges::any_of(instance.pods, [&](const Instance::Pod& each) {
        return instance.interrupted_at && each.pod.told_at &&
               *each.pod.told_at <= *instance.interrupted_at + kReaction;
      }))
    return;
  require(!instance.has_pod_from_before(since), Guarantee::kOneStop, id,
          "meets AWS's deadline with a pod that could have stopped in time");
}

void Cloud::check_reasons() {
  for (const auto& [name, agent] : agents) {
    if (agent.handler() == nullptr) continue;
    for (const auto& [id, termination] : agent.handler()->terminations()) {
      const std::optional<model::Reason> reason = termination.reason(settings, stage_.now());
      require(termination.record().step == hooks::Step::kDone ||
                  (reason && reason->until && !reason->message.empty()),
              Guarantee::kWayOut, id, "waits without saying for what, or for how long");
    }
  }
}

std::optional<Violation> Cloud::leftover() const {
  for (const auto& [id, instance] : instances) {
    if (instance.hook) return Violation{Guarantee::kConvergence, id + " is still held"};
    if (instance.pooled_until != Instant{} && !instance.is_gone && instance.is_cordoned &&
        !instance.was_advised)
      return Violation{Guarantee::kWayOut, id + " is back from its warm pool, and still cordoned"};
  }
  for (const auto& [name, agent] : agents) {
    const std::vector<hooks::Record> kept = protocol::decode_hooks(agent.disk.rows()).value();
    if (!kept.empty())
      return Violation{
          Guarantee::kNoLeftovers,
          fmt::format("{} keeps {}, which is {}", name, kept[0].instance, name_of(kept[0].step))};
  }
  return std::nullopt;
}

}  // namespace drover::sim
