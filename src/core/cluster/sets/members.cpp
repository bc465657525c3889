#include "core/cluster/sets/members.h"

#include "base/subnet.h"

namespace drover::cluster {
namespace {

ChildState stance_of(const SetRecord& set, const JobRecord& job, const model::Job& spec) {
  if (job.part.ruling && job.part.ruling->reason == kStoppedByUser) return ChildState::kFailed;
  if (spec.job_set->attempt < set.restarts.count) return ChildState::kStale;
  if (spec.job_set->job_attempt < job.part.restarts.count) return ChildState::kRestarting;
  if (job.part.ruling)
    return job.part.ruling->has_succeeded ? ChildState::kSucceeded : ChildState::kFailed;
  if (!spec.stop) return ChildState::kActive;
  return set.goes_on() ? ChildState::kSuspended : ChildState::kStopped;
}

Tally total_of(const Tallies& tallies) {
  Tally total;
  for (const auto& [group, tally] : tallies) {
    for (const auto count :
         {&Tally::starting, &Tally::running, &Tally::unknown, &Tally::wanted,
          &Tally::slots_succeeded, &Tally::slots_failed, &Tally::ready, &Tally::crashes})
      total.*count += tally.*count;
  }
  return total;
}

SlotKey coordinators_slot(const JobRecord& job, const model::JobSet& set) {
  const model::Coordinator& wanted = *set.coordinator;
  return {
      job.serial, set.find(wanted.replicated_job)->job.task_groups[0].name, wanted.pod_index, {}};
}

}  // namespace

bool Child::is_ready() const {
  return stance == ChildState::kActive &&
         tally.ready + tally.slots_succeeded >= model::width_of(kind->job);
}

bool Child::has_unplaced() const {
  return stance == ChildState::kActive &&
         tally.wanted + tally.slots_succeeded + tally.slots_failed < model::members_of(*spec);
}

std::vector<Child> children_in(const State& state, const SetRecord& set) {
  std::vector<Child> children;
  for (const model::ReplicatedJob& kind : set.spec->replicated_jobs) {
    for (int index = 0; index < kind.replicas; ++index) children.push_back({&kind, index});
  }
  // Of jobs with one name, the newest counts.
  for (const Ref<JobRecord>& job : state.jobs_in(set.serial)) {
    const model::Job& spec = state.version(job->version)->spec;
    Child& child = children[spec.job_set->in_set.job_index];
    child = {child.kind,
             child.index,
             job,
             &spec,
             stance_of(set, *job, spec),
             job->part,
             total_of(state.tallies(job->serial))};
  }
  return children;
}

std::map<std::string, Census> census_of(const SetRecord& set, const std::vector<Child>& children) {
  std::map<std::string, Census> all;
  for (const model::ReplicatedJob& kind : set.spec->replicated_jobs) all.try_emplace(kind.name);
  for (const Child& child : children) {
    Census& census = all[child.kind->name];
    const bool has_succeeded = child.stance == ChildState::kSucceeded;
    census.ready += child.is_ready() ? 1 : 0;
    census.active += child.stance == ChildState::kActive && child.tally.wanted > 0 ? 1 : 0;
    census.succeeded += has_succeeded ? 1 : 0;
    census.failed += child.stance == ChildState::kFailed ? 1 : 0;
    census.finished += has_succeeded && child.tally.unended() == 0 ? 1 : 0;
    if (set.is_suspended && set.goes_on() && child.awaits_start() &&
        (child.stance == ChildState::kSuspended || child.kind->depends_on.empty()))
      ++census.suspended;
  }
  return all;
}

bool has_more_to_do(const State& state, const JobRecord& job) {
  const Ref<SetRecord> set = state.set(job.set);
  return set != nullptr && set->goes_on() && !job.purged &&
         stance_of(*set, job, state.version(job.version)->spec) <= ChildState::kActive;
}

Ref<SetRecord> owner_of(const State& state, const model::JobKey& job) {
  for (std::size_t dash = job.id.find('-'); dash != std::string::npos;
       dash = job.id.find('-', dash + 1)) {
    Ref<SetRecord> set = state.set(model::JobKey{job.namespace_, job.id.substr(0, dash)});
    if (set != nullptr && set->spec->has_child_named(job.id)) return set;
  }
  return nullptr;
}

Ref<JobRecord> coordinators_job(const State& state, const SetRecord& set) {
  const std::optional<model::Coordinator>& wanted = set.spec->coordinator;
  if (!wanted || set.deleted_at) return nullptr;
  return state.job(
      {set.key.namespace_,
       set.spec->child_name(*set.spec->find(wanted->replicated_job), wanted->job_index)});
}

bool is_coordinator(const State& state, const Alloc& alloc) {
  const SetRecord& set = *state.set(state.job(alloc.slot.job)->set);
  if (!set.spec->coordinator || set.spec->coordinator->pod_index != alloc.slot.index) return false;
  const Ref<JobRecord> job = coordinators_job(state, set);
  return job != nullptr && coordinators_slot(*job, *set.spec) == alloc.slot;
}

Ref<Alloc> coordinator_of(const State& state, const SetRecord& set) {
  const Ref<JobRecord> job = coordinators_job(state, set);
  if (job == nullptr) return nullptr;
  const Refs<Alloc> allocs = state.allocs_in(coordinators_slot(*job, *set.spec));
  if (allocs.empty()) return nullptr;
  const Ref<Alloc>& last = allocs.back();
  const bool is_current = state.version(last->version)->spec.job_set->attempt == set.restarts.count;
  return is_current && (!last->ended() || last->ended_as(model::Outcome::kSucceeded)) ? last
                                                                                      : nullptr;
}

// Members wait for the coordinator, so that they know its address when they start and cannot take
// the room that it needs.
Ref<JobRecord> awaited_coordinator(const State& state, const JobRecord& job) {
  const Ref<SetRecord> set = state.set(job.set);
  Ref<JobRecord> other = coordinators_job(state, *set);
  if (other == nullptr || other->serial == job.serial || set->spec->is_gang) return nullptr;
  const model::Job& spec = state.version(other->version)->spec;
  const ChildState stance = stance_of(*set, *other, spec);
  // way-out: a coordinator that has dependencies may be waiting for this very job.
  if (stance == ChildState::kRestarting &&
      set->spec->dependencies_of(*set->spec->find(spec.job_set->replicated_job)).empty())
    return other;
  const Ref<Slot> slot = state.slot(coordinators_slot(*other, *set->spec));
  const bool is_settled = slot != nullptr && slot->standing != Standing::kRetrying;
  return stance != ChildState::kActive || is_settled || coordinator_of(state, *set) != nullptr
             ? nullptr
             : other;
}

bool has_host_name(const Alloc& alloc, const model::JobSet& set) {
  return set.names_unready ? !alloc.ended() : alloc.is_ready();
}

model::Address address_of_member(const State& state, const Alloc& alloc) {
  const model::Network& network = state.group_of(alloc).network();
  model::Address found{state.sites().of(alloc.node).node().address, alloc.allotment.ports};
  if (network.mode != model::kClusterNetwork) return found;
  found.address = first_address(alloc.allotment.addresses);
  found.ports.insert(found.ports.end(), network.inner_ports.begin(), network.inner_ports.end());
  for (model::Port& port : found.ports) port.value = port.inner();
  return found;
}

std::vector<model::Roster> rosters_of(const State& state, const SetRecord& set) {
  std::vector<model::Roster> rosters;
  for (const Ref<JobRecord>& job : state.jobs_in(set.serial)) {
    const model::Job& spec = state.version(job->version)->spec;
    model::Roster roster{spec.id};
    for (const Ref<Alloc>& alloc : state.allocs_of(job->serial)) {
      if (!has_host_name(*alloc, *set.spec)) continue;
      roster.numbers.push_back(model::member_number(spec, alloc->slot.group, alloc->slot.index));
      roster.addresses.push_back(address_of_member(state, *alloc).address);
    }
    if (!roster.addresses.empty()) rosters.push_back(std::move(roster));
  }
  return rosters;
}

}  // namespace drover::cluster
