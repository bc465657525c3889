#include "programs/sim/witness/witness.h"

#include <algorithm>

#include "base/check.h"

namespace drover::sim {
namespace {

constexpr std::uint64_t kStepsPerAudit = 1000;
constexpr std::size_t kEndlessLoop = 2000;  // Steps of one agent at one instant.

}  // namespace

std::string_view name_of(Guarantee guarantee) {
  switch (guarantee) {
    case Guarantee::kOneStop: return "one-stop";
    case Guarantee::kOrder: return "order";
    case Guarantee::kExitReleases: return "exit-releases";
    case Guarantee::kNoLeftovers: return "no-leftovers";
    case Guarantee::kSilence: return "silence";
    case Guarantee::kWayOut: return "way-out";
    case Guarantee::kFromState: return "from-state";
    case Guarantee::kOutcome: return "outcome";
    case Guarantee::kOneHolder: return "one-holder";
    case Guarantee::kBrake: return "brake";
    case Guarantee::kBudget: return "budget";
    case Guarantee::kLaunchOnce: return "launch-once";
    case Guarantee::kContained: return "contained";
    case Guarantee::kKeepsData: return "keeps-data";
    case Guarantee::kConvergence: return "convergence";
  }
  UNREACHABLE();
}

void Witness::report(const std::optional<Violation>& violation) {
  if (violation_ || !violation) return;
  violation_ = violation;
  stage_.say("VIOLATION of {}: {}", name_of(violation->guarantee), violation->what);
}

std::string Witness::label(const model::Alloc& alloc) const {
  return fmt::format("{}[{}]{}", archive_.spec(alloc.version).id, alloc.slot.index,
                     agent_of(alloc.node).machine.suffix);
}

const NodeAgent& Witness::agent_of(Uuid node) const {
  return std::ranges::find(nodes_, node, [](const auto& entry) { return entry.second.id(); })
      ->second;
}

std::vector<const Process*> Witness::live_processes(const model::Alloc& alloc) const {
  std::vector<const Process*> live;
  for (const auto& [id, process] : agent_of(alloc.node).machine.runs()) {
    if (id.alloc == alloc.id && !process.end) live.push_back(&process);
  }
  return live;
}

std::vector<const model::Group*> Witness::groups_of(const Process& process) const {
  std::vector<const model::Group*> groups;
  const model::Alloc& stored = *allocs_.at(process.alloc()).stored;
  for (const auto& version :
       archive_.versions_since(archive_.version_with_id(process.order.assignment.spec))) {
    const model::Group* group = version->spec.find_group(stored.slot.group);
    if (version->serial <= stored.version && group != nullptr &&
        group->find_task(process.task->name) != nullptr)
      groups.push_back(group);
  }
  return groups;
}

// A wiped node forgets its allocations, so it may be told to run them again from the start.
void Witness::note_wipe(const std::string& name) {
  node(name).wiped = true;
  for (const auto& [id, stored] : std::exchange(node(name).stored, {})) {
    alloc(id).restart_asked = true;
    alloc(id).must_stop_from = alloc(id).first_start = std::nullopt;
  }
}

// Most checks run inside the step that could break them. These depend on time, or cost too much for
// every step.
void Witness::after_step() {
  steps_at_this_instant_ =
      std::exchange(last_step_, stage_.now()) == stage_.now() ? steps_at_this_instant_ + 1 : 0;
  require(steps_at_this_instant_ < kEndlessLoop * (nodes_.size() + 1), Guarantee::kBrake,
          "something goes round in a loop with no wait");
  if (std::exchange(audit_is_due_, false) || stage_.timeline.events_run() % kStepsPerAudit == 0) {
    check_indexes();
    check_explanations();
  }
  if (stage_.now() - last_deadline_check_ < kSlack / 10) return;
  last_deadline_check_ = stage_.now();
  check_deadlines();
}

void Witness::check_deadlines_of(const NodeAgent& agent, const Process& process) {
  check_window(agent, process);
  check_leases(agent, process);
  const AllocHistory& history = allocs_.at(process.alloc());
  const node::Alloc* stored = lookup(node(agent.name()).stored, process.alloc());
  if (stored != nullptr && stored->ending && stored->ending->deadline)
    require(stage_.now() <= std::max(*stored->ending->deadline - agent.machine.steady_offset,
                                     agent.last_trouble()) +
                                kSlack,
            Guarantee::kOneStop, "{} on {} has outlived its drain's deadline", process.name,
            agent.name());

  if (stored != nullptr && stored->ending && stored->ending->deadline &&
      stored->ending->urgency != model::Urgency::kNow &&
      process.task->hook() != model::Hook::kPoststop &&
      std::ranges::count(process.group().tasks, model::Hook::kPoststop, &model::Task::hook) > 0) {
    const Instant deadline = *stored->ending->deadline - agent.machine.steady_offset;
    const Duration share =
        std::min<Duration>(30s, (*stored->ending->deadline - stored->ending->since) / 4);
    const bool had_notice =
        history.deadline_set_at <= stored->ending->since - agent.machine.steady_offset + 1s;
    require(!had_notice || agent.has_restarted() || agent.was_held_up() ||
                stage_.now() <= deadline - share + 2s,
            Guarantee::kOrder, "{} on {} leaves poststop no time", process.name, agent.name());
  }
  if (process.task->hook() == model::Hook::kPoststop) return;
  if (!history.must_stop_from && !process.group().max_run_duration) return;
  // The shim enforces the time limit, so the limit holds even while the agent is dead.
  require(!process.group().max_run_duration || !history.first_start ||
              groups_of(process).size() > 1 || agent.was_held_up() ||
              agent.machine.steady_offset != 0s || history.must_stop_from ||
              stage_.now() <= std::max(*history.first_start + *process.group().max_run_duration,
                                       process.started_at) +
                                  stop_length(process.group(), *process.order.node) + kSlack,
          Guarantee::kOneStop, "{} on {} has outlived its max_run_duration", process.name,
          agent.name());
  Instant latest{};
  for (const model::Group* group : groups_of(process)) {
    std::optional<Instant> from = history.must_stop_from;
    const bool is_as_placed = job(process.order.job->id).last_request <= history.placed_at;
    if (group->max_run_duration && history.first_start && is_as_placed && !agent.clock_was_set())
      pull_forward(from, *history.first_start + *group->max_run_duration);
    const Duration allowed = stop_length(*group, *process.order.node) + kSlack;
    latest =
        std::max(latest, from ? std::max(*from, agent.last_trouble()) + allowed : Instant::max());
  }
  require(stage_.now() <= latest || agent.machine.steady_offset != 0s, Guarantee::kOneStop,
          "{} on {} has outlived its stop", process.name, agent.name());
}

void Witness::check_deadlines() {
  if (restore_) return;
  for (const auto& [name, agent] : nodes_) {
    for (const auto& [id, process] : agent.machine.runs()) {
      if (!process.end) check_deadlines_of(agent, process);
    }
  }
  check_servers_deadlines();
}

void Witness::check_servers_deadlines() {
  if (stage_.now() - leader().last_trouble() < kSlack) return;
  check_drain_deadlines();
  check_verdicts();
  for (const auto& [id, stored] : archive_.allocs()) {
    const auto* stopping = std::get_if<model::Stopping>(&stored->phase);
    const cluster::NodeRecord* host = stopping == nullptr ? nullptr : archive_.node(stored->node);
    if (host == nullptr || !host->down_since) continue;
    const Instant due = std::max(
        {stopping->stop.deadline, stored->stamps.modify_time, *host->down_since, patient_until_});
    require(leader().wall_time() < due + kSlack, Guarantee::kWayOut,
            "{} was told to stop and its node is down, but it is not lost", label(*stored));
  }
}

}  // namespace drover::sim
