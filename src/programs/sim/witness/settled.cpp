// What a world must come to once its faults are healed.

#include <algorithm>

#include "core/cluster/deployments/changes.h"
#include "core/protocol/stored.h"
#include "model/constraint.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using namespace cluster;

bool has_constraint(const model::Group& group, std::string_view operand) {
  return std::ranges::count(group.constraints, operand, &model::Constraint::operand) > 0;
}

std::vector<SlotKey> slots_of(const JobRecord& record, const model::Job& spec,
                              const Refs<NodeRecord>& nodes) {
  std::vector<SlotKey> slots;
  for (const model::Group& group : spec.task_groups) {
    for (int index = 0; !spec.stop && !spec.is_parent() && index < group.count; ++index) {
      if (!spec.is_system()) slots.push_back({record.serial, group.name, index, {}});
      for (const Ref<NodeRecord>& host : spec.is_system() ? nodes : Refs<NodeRecord>{})
        slots.push_back({record.serial, group.name, 0, host->node.id});
    }
  }
  return slots;
}

}  // namespace

bool Witness::suits(const model::Node& node, const model::Group& group) {
  std::size_t cost = 0;
  return std::ranges::all_of(group.constraints, [&](const model::Constraint& rule) {
    return model::compile(rule, cost)(node, cost);
  });
}

bool Witness::is_too_old(const model::Node& node, const model::Group& group) {
  const bool has_new_volume = std::ranges::any_of(
      group.volumes, [](const auto& entry) { return entry.second.permitted_volumes.has_value(); });
  const bool has_new_task = std::ranges::any_of(
      group.tasks, [](const model::Task& task) { return task.schedule || task.vault; });
  return node.features.empty() &&
         (has_new_volume || has_new_task || group.network().has_namespace());
}

// Whether any node has room for the slot, found by brute force and without preemption.
bool Witness::has_room_for(const JobRecord& record, const model::Group& group,
                           const SlotKey& slot) const {
  std::vector<model::Port> ports = group.ports();
  std::erase_if(ports, [](const model::Port& port) { return port.value == 0; });
  return std::ranges::any_of(archive_.all<NodeRecord>(), [&](const Ref<NodeRecord>& host) {
    if (!host->takes_work() ||
        std::ranges::any_of(
            host->taints,
            [](const model::Taint& taint) { return taint.effect != model::kPreferNoSchedule; }) ||
        (slot.node && slot.node != host->node.id) || !suits(host->node, group) ||
        is_too_old(host->node, group) || !has_address_for(*host, group, slot))
      return false;
    model::Capacity taken = peak_demand(group);
    for (const auto& [id, other] : archive_.allocs()) {
      if (other->node != host->node.id || !other->wanted() || other->slot == slot) continue;
      taken = taken + other->allotment.capacity;
      if (std::ranges::find_first_of(ports, other->allotment.ports, model::collide) != ports.end())
        return false;
      if (other->slot.job == record.serial && other->slot.group == slot.group &&
          has_constraint(group, model::kDistinctHosts))
        return false;
    }
    return taken.excess_over(host->node.usable()).empty();
  });
}

// Empty if the slot is as it should be.
std::string Witness::trouble_in(const JobRecord& record, const model::Group& group,
                                const SlotKey& slot) const {
  const Alloc* holder = nullptr;
  for (const auto& [id, other] : archive_.allocs()) {
    if (other->slot == slot && other->wanted() && other->yields == model::Yield::kNone)
      holder = other.get();
  }
  const bool rests = std::ranges::any_of(archive_.all<Slot>(), [&](const Ref<Slot>& known) {
    return known->key == slot && (known->standing != Standing::kRetrying ||
                                  known->retries.back().at > leader().wall_time());
  });
  const Deployment* deployment = deployment_of(record);
  const bool is_held = deployment != nullptr && deployment->holds(group.name);
  // A slot that is held may be meant for any of the job's versions.
  const auto fits = [&](const Ref<JobVersion>& version) {
    return version->job != record.serial || (!is_held && version->serial != record.version) ||
           has_room_for(record, *version->spec.find_group(group.name), slot);
  };
  if (holder == nullptr)
    return !rests && !may_wait_in_set(record) &&
                   std::ranges::all_of(archive_.all<JobVersion>(), fits)
               ? "has room, and is not placed"
               : "";
  if (holder->unknown_since ||
      (archive_.alloc(holder->previous) != nullptr && archive_.alloc(holder->previous)->wanted()))
    return "";
  if (holder->version != record.version && !rests && has_room_for(record, group, slot) &&
      !may_lag(record, group))
    return "is not updated";
  return trouble_with(*holder);
}

std::string Witness::trouble_with(const Alloc& holder) const {
  const model::Job& spec = archive_.spec(holder.version);
  const model::Group& running = *spec.find_group(holder.slot.group);
  const bool may_end = std::ranges::any_of(running.tasks, [&](const model::Task& task) {
    if (!task.templates.empty() && !words_for(spec, task)) return true;
    if (!is_in_window(agent_of(holder.node), task) || task.env.contains("plugin_for")) return true;
    if (task.env.contains("ready_after") && !spec.job_set && jobs_.at(spec.id).may_restart_by_check)
      return true;
    const std::string* download = lookup(task.env, "downloads_for");
    return (download != nullptr && *download == "ever") || task.env.contains("broken") ||
           task.env.contains("exit") ||
           (task.env.contains("runs_for") && (task.is_sidecar() || !task.lifecycle));
  });
  const std::vector<const Process*> live = live_processes(holder);
  for (const model::Task& task : running.tasks) {
    const bool should_run = !may_end && (task.is_sidecar() || !task.lifecycle);
    if (should_run && std::ranges::none_of(live, [&](const Process* process) {
          return process->task->name == task.name;
        }))
      return "does not run its task " + task.name;
  }
  return may_end || holder.client_status() == model::ClientStatus::kRunning ? ""
                                                                            : "is not known to run";
}

std::optional<Violation> Witness::unsettled_alloc() const {
  for (const auto& [id, stored] : archive_.allocs()) {
    if (stored->ended()) continue;
    if (!stored->wanted() || (!agent_of(stored->node).has_power() && !may_stay_unknown(*stored)))
      return Violation{Guarantee::kWayOut, label(*stored) + " never ends"};
    const model::Job& spec = archive_.versions_since(stored->version).back()->spec;
    if (const model::Group* group = spec.find_group(stored->slot.group);
        spec.stop || group == nullptr || stored->slot.index >= group->count)
      return Violation{Guarantee::kConvergence, label(*stored) + " is not stopped"};
  }
  return std::nullopt;
}

std::optional<Violation> Witness::unsettled() const {
  for (const auto& [name, agent] : nodes_) {
    const NodeRecord* record = archive_.node(agent.id());
    if (agent.has_power() != (record != nullptr && !record->down_since && !record->purged))
      return Violation{Guarantee::kConvergence,
                       fmt::format("the server is wrong about whether {} is there", name)};
    if (auto trouble = record == nullptr ? std::nullopt : unsettled_node(*record)) return trouble;
    for (const auto& [id, process] : agent.machine.runs()) {
      const Alloc* stored = archive_.alloc(id.alloc);
      if (!process.end && (stored == nullptr || !stored->wanted()))
        return Violation{Guarantee::kNoLeftovers,
                         fmt::format("{} still runs on {}", process.name, name)};
    }
  }
  for (const auto check :
       {&Witness::unsettled_alloc, &Witness::leftover_secrets, &Witness::unsettled_deployment,
        &Witness::unsettled_catalog, &Witness::unsettled_lock, &Witness::unsettled_network,
        &Witness::unsettled_credentials}) {
    if (auto trouble = (this->*check)()) return trouble;
  }
  return unsettled_slot();
}

std::optional<Violation> Witness::unsettled_slot() const {
  for (const Ref<JobRecord>& record : archive_.all<JobRecord>()) {
    const model::Job& spec = archive_.spec(record->version);
    const auto still_runs = [&](const auto& entry) {
      return entry.second->slot.job == record->serial && !entry.second->ended();
    };
    if (spec.is_system() && !spec.parent_id.empty() &&
        std::ranges::none_of(archive_.allocs(), still_runs))
      continue;
    for (const SlotKey& slot : slots_of(*record, spec, archive_.all<NodeRecord>())) {
      if (const std::string trouble = trouble_in(*record, *spec.find_group(slot.group), slot);
          !trouble.empty())
        return Violation{Guarantee::kConvergence,
                         fmt::format("{}[{}] {}", spec.id, slot.index, trouble)};
    }
  }
  return unsettled_set();
}

std::optional<Violation> Witness::leftover() const {
  const std::size_t lasting =
      archive_.all<Scope>().size() + archive_.all<Settings>().size() +
      archive_.all<SealedVariable>().size() + archive_.all<Restoration>().size() +
      std::ranges::count_if(nodes_, [](const auto& entry) { return entry.second.has_power(); });
  if (archive_.records().size() != lasting)
    return Violation{Guarantee::kNoLeftovers,
                     fmt::format("the server stores {} records where {} should be left",
                                 archive_.records().size(), lasting)};
  for (const auto& [name, agent] : nodes_) {
    if (!agent.has_power()) continue;
    const protocol::StoredNode stored = protocol::decode_node(agent.disk.rows()).value();
    const bool has_records = std::ranges::any_of(stored.records, [](const node::Record& record) {
      return !std::holds_alternative<node::Membership>(record);
    });
    if (has_records || !agent.machine.runs().empty() || !agent.machine.folders().empty())
      return Violation{Guarantee::kNoLeftovers, name + " still has records, runs or files"};
  }
  return leftover_token();
}

}  // namespace drover::sim
