#include "core/cluster/jobs/plan/reasons.h"

#include <algorithm>

#include "core/cluster/placement/offers.h"

namespace drover::cluster {
namespace {

// The command that would open the node to the group, if an operator is what closed it.
std::optional<std::string> opening_of(const NodeRecord& record, const Verdict& verdict) {
  const std::string id = record.node.id.short_text();
  if (!verdict.suits() || record.down_since) return std::nullopt;
  if (record.is_draining()) return model::remedy("node drain -disable", {id});
  if (!record.eligible) return model::remedy("node eligibility -enable", {id});
  for (const model::Taint& taint : record.taints) {
    if (!taint.is_automatic() && verdict.repelled_by == taint.text())
      return model::remedy("node taint", {id, taint.key + "-"});
  }
  return std::nullopt;
}

bool is_about_network(std::string_view lack) {
  return lack.starts_with("missing network") || lack.starts_with("missing host network") ||
         (lack.starts_with("network: ") && !contains(lack, "port collision") &&
          !contains(lack, "dynamic port"));
}

bool lacks_network(const Counts& lacks) {
  return std::ranges::any_of(lacks, is_about_network, [](const auto& lack) { return lack.first; });
}

Code code_of_filter(const PlacementFailure& failure) {
  const auto any_begins = [&](std::string_view prefix) {
    return std::ranges::any_of(failure.filtered,
                               [&](const auto& rule) { return rule.first.starts_with(prefix); });
  };
  if (any_begins(kNeedsUpgrade)) return Code::kUpgrade;
  if (lacks_network(failure.filtered)) return Code::kNetwork;
  return any_begins("taint ") ? Code::kTaint : Code::kConstraint;
}

std::string remedy_for(const State& state, Placer& placer, const model::Job& spec,
                       const PlacementFailure& failure, const Alloc* outdated) {
  for (const Rejection& rejection : failure.nodes) {
    const Ref<NodeRecord> record = state.node(rejection.node_id);
    if (!failure.exhausted.empty() && !record->is_draining()) continue;
    if (!placer.outgrows(state.sites().row_of(rejection.node_id)).empty()) continue;
    if (std::optional<std::string> command =
            opening_of(*record, placer.verdict_on(rejection.node_id)))
      return *std::move(command);
  }
  if (spec.job_set) return model::remedy("jobset suspend", {spec.job_set->name}, spec.namespace_);
  if (outdated != nullptr)
    return model::remedy("job revert",
                         {spec.id, std::to_string(state.version(outdated->version)->number)},
                         spec.namespace_);
  const int fitting = spec.find_group(failure.group)->count - failure.unplaced;
  if (spec.is_system() || fitting == 0)
    return model::remedy("job stop", {spec.id}, spec.namespace_);
  return model::remedy("job scale", {spec.id, failure.group, std::to_string(fitting)},
                       spec.namespace_);
}

}  // namespace

model::Reason awaits_loss(const NodeRecord& host, const Alloc& alloc, Instant lost_at) {
  return {
      Code::kUnreachable,
      fmt::format("Node {} is {}. Allocation {} will be lost unless it returns",
                  quote(host.node.name), host.down_since ? "down" : "unfit", alloc.id.short_text()),
      host.down_since, lost_at, release_command(host)};
}

std::string release_command(const NodeRecord& host) {
  return model::remedy(
      "node taint",
      {host.node.id.short_text(), fmt::format("{}:{}", model::kOutOfService, model::kNoExecute)});
}

model::Reason awaits_retry(const model::Job& spec, const Slot& slot, const Alloc* holder) {
  const bool has_original = holder != nullptr && holder->trial.is_healthy != false;
  const std::string name = (has_original ? "The replacement for " : "") +
                           model::alloc_name(spec.id, slot.key.group, slot.key.index);
  const std::string command =
      model::remedy("job eval -force-reschedule", {spec.id}, spec.namespace_);
  if (slot.standing == Standing::kFailed && spec.job_set)
    return {Code::kFailed,
            fmt::format("{} has failed for good", name),
            slot.stamps.modify_time,
            {},
            model::remedy("jobset suspend", {spec.job_set->name}, spec.namespace_)};
  if (slot.standing == Standing::kFailed)
    return {Code::kFailed,
            fmt::format("{} has failed, and will not be rescheduled", name),
            slot.stamps.modify_time,
            {},
            command};
  const model::Retry& retry = slot.retries.back();
  return {
      Code::kBackOff,
      fmt::format("{} has failed, and is rescheduled after {}", name, format_duration(retry.delay)),
      retry.at - retry.delay, retry.at, command};
}

model::Reason awaits_exit(const model::Job& spec, const Alloc& leaving) {
  const std::string id = leaving.id.short_text();
  return {Code::kStopping,
          fmt::format("The next allocation of {} waits for {} to exit",
                      model::alloc_name(spec.id, leaving.slot.group, leaving.slot.index), id),
          leaving.stop()->since, leaving.stop()->deadline,
          model::remedy("alloc stop -now", {id}, spec.namespace_)};
}

model::Reason awaits_place(const State& state, Placer& placer, const model::Job& spec,
                           const PlacementFailure& failure, const Alloc* outdated) {
  constexpr std::size_t kNodesNamed = 3;
  const bool is_closed =
      !failure.nodes.empty() && !state.node(failure.nodes[0].node_id)->takes_work();
  const bool is_filtered = failure.exhausted.empty() &&
                           (!failure.filtered.empty() || (failure.nodes_in_pool > 0 && !is_closed));
  std::string message =
      fmt::format("{} of group {} cannot be placed", failure.unplaced, quote(failure.group));
  if (const std::string lack = unoffered(state.sites(), *spec.find_group(failure.group));
      !lack.empty())
    return {.code = is_about_network(lack) ? Code::kNetwork : Code::kConstraint,
            .message = fmt::format("{}, since no node offers what it asks for: {}", message, lack),
            .remedy = remedy_for(state, placer, spec, failure, outdated)};
  if (spec.job_set && spec.job_set->is_gang)
    message += ", counting the room that the rest of its gang would take";
  if (failure.nodes.empty())
    message += fmt::format(": node pool {} has no nodes", quote(spec.node_pool));
  for (std::size_t i = 0; i < std::min(failure.nodes.size(), kNodesNamed); ++i) {
    const Rejection& node = failure.nodes[i];
    message += fmt::format(". Node {}{}: {}", quote(node.node_name),
                           node.node_class.empty() ? "" : " of class " + quote(node.node_class),
                           node.reason);
  }
  if (failure.nodes.size() > kNodesNamed) message += ". `job status -verbose` names more";
  const Code shortage = lacks_network(failure.exhausted) ? Code::kNetwork : Code::kNoCapacity;
  return {is_filtered ? code_of_filter(failure) : shortage,
          std::move(message),
          {},
          {},
          remedy_for(state, placer, spec, failure, outdated)};
}

}  // namespace drover::cluster
