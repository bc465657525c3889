// The cluster, which behaves as Kubernetes does.

#include "programs/sim/hooks/cloud.h"

namespace drover::sim {

void Cloud::set_api(Api api) {
  past_uptime_ = uptime();
  if (is_api_up() || api == Api::kUp) api_changed_at_ = stage_.now();
  api_ = api;
}

Duration Cloud::uptime() const {
  return past_uptime_ + (is_api_up() ? stage_.now() - api_changed_at_ : 0s);
}

std::vector<hooks::Notice> Cloud::marks() const {
  std::vector<hooks::Notice> notices;
  for (const auto& [id, instance] : instances) {
    if (!instance.mark.empty())
      notices.push_back(*hooks::read_message(instance.mark, {stage_.now(), stage_.now()}).value());
  }
  return notices;
}

void Cloud::patch_node(const std::string& id, const hooks::NodeRequest& request) {
  using enum hooks::NodeRequest::Reopens;
  Instance& instance = instances.at(id);
  const bool reopens =
      request.reopens == kYes || (request.reopens == kIfMarked && !instance.mark.empty());
  if (reopens && std::exchange(instance.is_cordoned, false)) stage_.say("{} takes work again", id);
  if (request.cordons && !std::exchange(instance.is_cordoned, true))
    stage_.say("{} is cordoned", id);
  if (request.mark.empty() || instance.mark.empty()) instance.mark = request.mark;
}

hooks::NodeStatus Cloud::request(const std::string& id, const hooks::NodeRequest& request) {
  const Instant now = stage_.now();
  Instance& instance = instances.at(id);
  if (!instance.has_node(now)) return {};
  patch_node(id, request);
  hooks::NodeStatus seen{.node = id, .is_down = instance.seems_down(now), .is_overdue = true};
  if (!request.drains) return seen;
  instance.reap(now);
  if (instance.has_returning_pod && instance.pods.empty())
    instance.pods.push_back({{.grace = 30s, .tolerates_cordon = true, .created_at = now}, 2s});
  for (Instance::Pod& each : instance.pods) {
    if (!must_leave(each.pod, request)) continue;
    ++seen.work;
    seen.is_overdue &= is_overdue(each.pod, now);
    const hooks::Move move = move_for(each.pod, request, now);
    if (move.kind == hooks::Move::Kind::kWait) continue;
    const bool is_blocked = !each.pod.told_at && now < each.blocked_until;
    if (is_blocked && move.kind == hooks::Move::Kind::kEvict) {
      seen.obstacle = "a budget";
      continue;
    }
    if (is_blocked) check_override(id, each);
    stage_.say("a pod on {} is {}{}, with a grace of {}", id,
               each.pod.told_at ? "hurried" : "stopped", is_blocked ? " against its budget" : "",
               format_duration(move.grace));
    each.pod.grace = move.grace;
    if (!each.pod.told_at) each.first_grace = move.grace;
    pull_forward(each.pod.told_at, now);
  }
  return seen;
}

Result<hooks::Reply> Cloud::remove_node(const std::string& id) {
  Instance& instance = instances.at(id);
  if (instance.flapped_at && !instance.seems_down(stage_.now()))
    return unavailable("it is up again");
  require(instance.seems_down(stage_.now()), Guarantee::kSilence, id,
          "has its node removed while that is up");
  instance.joins_at = Instant::max();
  instance.mark.clear();
  return {};
}

}  // namespace drover::sim
