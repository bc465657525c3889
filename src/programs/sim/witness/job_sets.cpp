// Judges job sets.

#include <algorithm>

#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using namespace cluster;
using enum Guarantee;

// Whether `later` may start only after the end of `earlier`.
bool follows(const model::Role& later, const model::Role& earlier) {
  const bool is_same_job = later.in_set.job_index == earlier.in_set.job_index;
  return later.uid == earlier.uid && (later.attempt > earlier.attempt ||
                                      (is_same_job && later.job_attempt > earlier.job_attempt));
}

}  // namespace

void Witness::note_deletion(const SetRecord& set, bool is_hurried) {
  sets_[set.id.text()].deletion_asked = true;
  for (const model::ReplicatedJob& kind : set.spec->replicated_jobs) {
    for (int index = 0; index < kind.replicas; ++index)
      job(set.spec->child_name(kind, index)).hurried |= is_hurried;
  }
}

void Witness::judge_sets(const Changes& changes) {
  for (const auto& [serial, change] : changes) {
    const Ref<JobRecord> child = as<JobRecord>(change.after);
    if (child != nullptr && child->part.ruling && !child->part.ruling->has_succeeded &&
        (!change.before || !as<JobRecord>(change.before)->part.ruling))
      stage_.say("{} fails: {}", child->key.id, child->part.ruling->reason);
    const Ref<SetRecord> after = as<SetRecord>(change.after);
    if (after == nullptr) continue;
    judge_set(as<SetRecord>(change.before).get(), *after);
    sets_[after->id.text()].stored = after;
  }
  for (const auto& [serial, change] : changes) {
    const Ref<Alloc> before = as<Alloc>(change.before);
    const Ref<Alloc> after = as<Alloc>(change.after);
    const Ref<Alloc> member = after == nullptr ? before : after;
    if (member == nullptr || !archive_.spec(member->version).job_set) continue;
    if (after == nullptr) judge_removal(*before);
    if (before == nullptr) judge_member(*after);
  }
}

void Witness::judge_set(const SetRecord* before, const SetRecord& after) {
  const std::string& name = after.key.id;
  SetHistory& history = sets_[after.id.text()];
  if (after.restarts.count > (before == nullptr ? 0 : before->restarts.count)) {
    stage_.say("{} restarts", name);
    history.restarted_at = after.attempts.back().ended;
    require(after.spec->failure_policy &&
                after.restarts.charged <= after.spec->failure_policy->max_restarts,
            kBrake, "{} restarts beyond its limit", name);
  }
  if (before != nullptr && before->verdict) {
    require(after.verdict && after.verdict->at == before->verdict->at, kOutcome,
            "the verdict of {} has changed", name);
  } else if (after.verdict) {
    stage_.say("{} has its verdict: {}", name, after.verdict->reason);
  }
  if (!after.deleted_at || (before != nullptr && before->deleted_at)) return;
  stage_.say("{} is deleted", name);
  require(history.deletion_asked || (after.expires_at() && after.expires_at() <= after.deleted_at),
          kSilence, "{} is deleted before its TTL", name);
}

void Witness::judge_removal(const Alloc& removed) {
  const model::Role& role = *archive_.spec(removed.version).job_set;
  const model::Role& latest = *archive_.versions_since(removed.version).back()->spec.job_set;
  const SetHistory& history = sets_[role.uid];
  require(history.stored->deleted_at || history.deletion_asked ||
              latest.attempt + latest.job_attempt > role.attempt + role.job_attempt + kAttemptsKept,
          kOutcome, "{} is collected before its set", label(removed));
}

void Witness::judge_member(const Alloc& placed) {
  const model::Job& spec = archive_.spec(placed.version);
  const model::Role& role = *spec.job_set;
  const SetHistory& history = sets_[role.uid];
  require(role.attempt == 0 || role.attempt < history.stored->restarts.count ||
              placed.stamps.create_time >= history.restarted_at + 1s || leader().clock_was_set(),
          kBrake, "{} is placed with no back-off after its set's restart", label(placed));
  int unended = 0;
  for (const auto& [id, other] : archive_.allocs()) {
    const std::optional<model::Role>& theirs = archive_.spec(other->version).job_set;
    if (other->ended() || placed.ended() || !theirs) continue;
    unended += other->slot.job == placed.slot.job ? 1 : 0;
    if (role.exclusive_key.empty() &&
        (theirs->exclusive_key.empty() || !sets_[theirs->uid].stored->goes_on()))
      continue;
    const bool share_domain =
        archive_.node(other->node)->node.meta == archive_.node(placed.node)->node.meta;
    require(other->slot.job == placed.slot.job
                ? share_domain
                : !share_domain || other->priority != placed.priority,
            kOneHolder, "{} and {} break exclusive placement", label(placed), label(*other));
  }
  require(unended <= model::width_of(spec), kOneHolder, "{} exceeds its job's parallelism",
          label(placed));
  if (role.is_gang && role.attempt + role.job_attempt == 0) judge_gang(placed);
}

// Of the jobs that were made together, all get their first members in one step.
void Witness::judge_gang(const Alloc& placed) {
  const Ref<JobVersion> version = archive_.versions_since(placed.version)[0];
  if (version->number > 0) return;
  std::map<Serial, std::vector<Index>> placements;
  for (const auto& [id, history] : allocs_) {
    if (history.stored != nullptr)
      placements[history.stored->slot.job].push_back(history.stored->stamps.create_index);
  }
  const Index first = std::ranges::min(placements.at(placed.slot.job));
  for (const Ref<JobRecord>& sibling : archive_.all<JobRecord>()) {
    const model::Job& spec = archive_.spec(sibling->version);
    if (sibling->stamps.create_index != version->stamps.create_index || sibling->part.ruling ||
        !spec.job_set || spec.job_set->uid != version->spec.job_set->uid || spec.stop ||
        archive_.versions_since(sibling->version)[0]->number > 0)
      continue;
    require(std::ranges::count(placements[sibling->serial], first) == model::width_of(spec),
            kExitReleases, "{} is placed without the whole of {}", label(placed), spec.id);
  }
}

void Witness::judge_attempts(const Process& process) {
  const std::optional<model::Role>& role = process.order.job->job_set;
  if (!role) return;
  for (const auto& [name, agent] : nodes_) {
    for (const auto& [id, other] : agent.machine.runs()) {
      const std::optional<model::Role>& theirs = other.order.job->job_set;
      require(other.end || !theirs || !follows(*role, *theirs) || alloc(id.alloc).lost_at,
              kExitReleases, "{} starts while {} of an earlier attempt runs", process.name,
              other.name);
    }
  }
}

bool Witness::has_set_reason(const Alloc& stopped, model::Cause cause) const {
  const model::Role& role = *archive_.spec(stopped.version).job_set;
  const SetRecord& set = *sets_.at(role.uid).stored;
  const auto found = archive_.records().find(stopped.slot.job);
  if (found == archive_.records().end()) return true;
  const Part& part = std::get<Ref<JobRecord>>(found->second)->part;
  const bool has_restarted =
      set.restarts.count > role.attempt || part.restarts.count > role.job_attempt;
  if (cause == model::Cause::kSuspension)
    return std::ranges::count(set.conditions, "Suspended", &SetCondition::type) > 0 ||
           !set.goes_on();
  return has_restarted || (cause == model::Cause::kVerdict && (set.verdict || part.ruling));
}

void Witness::check_verdicts() {
  const Instant now = leader().wall_time();
  for (const auto& [id, member] : archive_.allocs()) {
    const std::optional<model::Role>& role = archive_.spec(member->version).job_set;
    if (!role || !member->wanted()) continue;
    const SetRecord& set = *sets_.at(role->uid).stored;
    require(!set.verdict || now < set.verdict->at + kSlack || leader().clock_was_set(),
            kNoLeftovers, "{} is not stopped, though its set has its verdict", label(*member));
  }
  for (const auto& [uid, history] : sets_) {
    const SetRecord* set = history.stored.get();
    if (set != nullptr && !set->deleted_at && set->expires_at() && !leader().clock_was_set())
      require(now < *set->expires_at() + kSlack, kFromState, "{} has outlived its TTL",
              set->key.id);
  }
}

// Whether a set's job may wait although a node has room for one more of its members.
bool Witness::may_wait_in_set(const JobRecord& record) const {
  const model::Job& spec = archive_.spec(record.version);
  if (!spec.job_set) return false;
  const model::Pod& pod = *spec.task_groups[0].pod;
  const auto is_exclusive = [](const Ref<SetRecord>& set) {
    return !set->spec->replicated_jobs[0].exclusive_key.empty();
  };
  return pod.is_queue || pod.parallelism < spec.task_groups[0].count || spec.job_set->is_gang ||
         (!spec.job_set->coordinator.empty() && !spec.job_set->coordinator_index) ||
         std::ranges::any_of(archive_.all<SetRecord>(), is_exclusive);
}

// An unfinished set must have an unfinished job, unless it is suspended or backing off.
std::optional<Violation> Witness::unsettled_set() const {
  for (const Ref<SetRecord>& set : archive_.all<SetRecord>()) {
    const auto goes_on = [&](const Ref<JobRecord>& child) {
      return child->set == set->serial &&
             ((!archive_.spec(child->version).stop && !child->part.ruling) ||
              child->part.restarts.not_before > leader().wall_time());
    };
    if (set->goes_on() && !set->is_suspended && set->restarts.not_before <= leader().wall_time() &&
        std::ranges::none_of(archive_.all<JobRecord>(), goes_on))
      return Violation{kConvergence, set->key.id + " neither goes on nor has a verdict"};
  }
  return std::nullopt;
}

}  // namespace drover::sim
