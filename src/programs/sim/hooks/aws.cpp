// Auto Scaling, the queue and a load balancer.

#include "programs/sim/hooks/cloud.h"

namespace drover::sim {
namespace {

constexpr Duration kVisibilityTimeout = 30s;
constexpr Duration kRequestTimeout = 10s;

bool is_for_the_cluster(const hooks::Call& call) {
  return std::holds_alternative<hooks::NodeRequest>(call.what) ||
         std::holds_alternative<hooks::RemoveNode>(call.what);
}

bool names_another_hook(const hooks::Call& call, const hooks::Notice& open) {
  const auto* beat = std::get_if<hooks::Heartbeat>(&call.what);
  const std::string& token =
      (beat != nullptr ? beat->hook : std::get<hooks::Complete>(call.what).hook).token;
  return !token.empty() && token != open.token;
}

}  // namespace

void Cloud::terminate(const std::string& id, int messages) {
  Instance& instance = instances.at(id);
  if (instance.hook || instance.is_gone || stage_.now() < instance.pooled_until) return;
  instance.hook = {
      .instance = id,
      .time = stage_.now(),
      .group = "group",
      .hook = "hook",
      .token = fmt::format("token{}", instance.pooled_until.time_since_epoch().count()),
      .returns_to_pool = instance.pooled_for.has_value()};
  instance.beat_at = stage_.now();
  instance.start_is_known &= messages > 0;
  if (!instance.noticed_at) instance.uptime_at_notice = uptime();
  if (!instance.uptime_at_first_word) instance.uptime_at_first_word = uptime();
  pull_forward(instance.noticed_at, stage_.now());
  for (int sent = 0; sent < messages; ++sent)
    stage_.timeline.at(stage_.now() + sent * 10min,
                       [this, notice = *instance.hook] { send(notice); });
  watch_hook(id);
}

void Cloud::interrupt(const std::string& id) {
  Instance& instance = instances.at(id);
  if (instance.interrupted_at || instance.is_gone) return;
  instance.interrupted_at = stage_.now();
  if (!instance.uptime_at_first_word) instance.uptime_at_first_word = uptime();
  send({hooks::Notice::Kind::kSpot, id, stage_.now()});
  stage_.timeline.at(stage_.now() + hooks::kSpotWarning, [this, id] {
    check_deadline(id);
    end(id, "is interrupted");
  });
}

// Delivers the notice to a random handler, and redelivers it until a handler deletes it.
void Cloud::send(const hooks::Notice& notice) {
  const auto is_deleted = std::make_shared<bool>(false);
  stage_.timeline.at(stage_.now() + kVisibilityTimeout, [this, notice, is_deleted] {
    if (!*is_deleted) send(notice);
  });
  if (agents.empty()) return;
  HookAgent& agent = std::next(agents.begin(), stage_.random.below(std::ssize(agents)))->second;
  if (!agent.is_awake()) return;
  agent.run([this, &agent, notice, is_deleted] {
    agent.take({notice}, [this, &agent, notice, is_deleted] {
      check_deletion(notice, agent);
      *is_deleted = true;
    });
  });
}

void Cloud::watch_hook(const std::string& id) {
  Instance& instance = instances.at(id);
  if (!instance.hook) return;
  const Instant last = instance.hook->time + terms.longest_hold();
  const Instant lapse = instance.beat_at + terms.heartbeat_timeout;
  if (stage_.now() < std::min(last, lapse)) {
    stage_.timeline.at(std::min(last, lapse), [this, id] { watch_hook(id); });
    return;
  }
  if (lapse < last) {
    check_lapse(id);
  } else {
    check_deadline(id);
  }
  instance.hook.reset();
  end(id, lapse < last ? "ends for want of a heartbeat" : "ends at its global timeout");
}

void Cloud::end(const std::string& id, std::string_view how) {
  constexpr Duration kUntilNodeIsDown = 20s;
  Instance& instance = instances.at(id);
  if (std::exchange(instance.is_gone, true)) return;
  instance.reap(stage_.now());
  stage_.say("{} {}, with {} on it", id, how, count_of(std::ssize(instance.pods), "pod"));
  instance.down_from = std::min(instance.down_from, stage_.now() + kUntilNodeIsDown);
  if (!instance.has_node(stage_.now())) instance.joins_at = Instant::max();
}

void Cloud::pool(const std::string& id) {
  Instance& instance = instances.at(id);
  stage_.say("{} returns to its warm pool", id);
  instance.pooled_until = stage_.now() + *instance.pooled_for;
  instance.noticed_at.reset();
}

std::vector<hooks::Notice> Cloud::waiting() {
  std::vector<hooks::Notice> notices;
  for (const auto& [id, instance] : instances) {
    // As for a hook that notifies by way of EventBridge.
    if (instance.hook)
      notices.push_back({.instance = id,
                         .time = stage_.now(),
                         .group = "group",
                         .hook = "hook",
                         .is_surely_ours = false,
                         .returns_to_pool = instance.hook->returns_to_pool});
  }
  return notices;
}

Duration Cloud::delay_of(const hooks::Call& call) const {
  return api_ == Api::kHung && is_for_the_cluster(call) ? kRequestTimeout : latency;
}

Result<hooks::Reply> Cloud::answer(const hooks::Call& call, const HookAgent& asker) {
  if (!is_for_the_cluster(call)) return answer_for_aws(call, asker);
  if (api_ != Api::kUp) return unavailable("no answer");
  if (const auto* order = std::get_if<hooks::NodeRequest>(&call.what))
    return request(call.instance, *order);
  return remove_node(call.instance);
}

Result<hooks::Reply> Cloud::answer_for_aws(const hooks::Call& call, const HookAgent& asker) {
  Instance& instance = instances.at(call.instance);
  // Half of the calls that fail have had their effect.
  if (is_throttled() && !stage_.happens(50)) return unavailable("Throttling");
  Result<hooks::Reply> reply;
  if (std::holds_alternative<hooks::ReadTerms>(call.what)) {
    reply = terms;
  } else if (std::holds_alternative<hooks::Deregister>(call.what)) {
    reply = deregister(instance);
  } else if (std::holds_alternative<hooks::ReadPoolState>(call.what)) {
    const bool is_pooled = instance.hook || stage_.now() < instance.pooled_until;
    const auto state = is_pooled ? hooks::PoolState::kPooled : hooks::PoolState::kInService;
    reply = instance.is_gone ? hooks::PoolState::kGone : state;
  } else if (!instance.hook || names_another_hook(call, *instance.hook)) {
    reply = not_found("No active Lifecycle Action found");
  } else if (const auto* completion = std::get_if<hooks::Complete>(&call.what)) {
    check_completion(call.instance, completion->abandons, call, asker);
    instance.hook.reset();
    if (instance.pooled_for && !completion->abandons && !instance.is_gone) {
      pool(call.instance);
    } else {
      end(call.instance, completion->abandons ? "ends by ABANDON" : "ends by CONTINUE");
    }
  } else {
    instance.beat_at = stage_.now();
  }
  return is_throttled() ? unavailable("Throttling") : reply;
}

Result<hooks::Reply> Cloud::deregister(Instance& instance) {
  if (refuses_deregistration) return invalid("AccessDenied");
  if (stage_.now() < keys_refused_until) return fail(Error::Code::kForbidden, "ExpiredToken");
  instance.balanced_until = std::min(instance.balanced_until, stage_.now() + deregistration_delay);
  return stage_.now() < instance.balanced_until ? hooks::BalancerTargets{{"balancer", 80}}
                                                : hooks::BalancerTargets{};
}

}  // namespace drover::sim
