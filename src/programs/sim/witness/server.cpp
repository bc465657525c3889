// Judges what the server decides and stores.

#include <algorithm>

#include "core/protocol/stored.h"
#include "formats/job_changes.h"
#include "programs/sim/witness/arithmetic.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {

using namespace cluster;
using enum Guarantee;

namespace {

// A set's child is stopped when it is suspended too, and keeps what it has finished.
bool ends_run(const model::Job& old, const model::Job& next) {
  return next.job_set ? next.job_set != old.job_set : next.stop;
}

}  // namespace

void Witness::server_loaded(const Cluster& cluster) {
  attentive_since_ = stage_.now();
  patient_until_ = leader().wall_time() + cluster.config().patience();
  audit_is_due_ = true;
  known_clock_error_ = leader().wall_time() - stage_.now();
  for (auto& [name, history] : node_histories_) {
    const NodeRecord* stored = archive_.node(nodes_.at(name).id());
    history.is_down = stored != nullptr && stored->down_since;
  }
  if (!restore_) judge_disruptions(cluster, true);
  if (archive_.records().empty()) return;
  std::vector<Record> stored;
  for (const auto& [serial, record] : archive_.records()) stored.push_back(record);
  require(
      protocol::encode_whole({}, cluster.state().records()) == protocol::encode_whole({}, stored),
      kFromState, "the server has not loaded what it stored");
}

void Witness::server_thawed(Duration frozen_for) {
  if (frozen_for > 1s + (leader().config.min_heartbeat_ttl / 2)) attentive_since_ = stage_.now();
  patient_until_ = leader().wall_time() + leader().config.patience();
}

void Witness::server_stepped(const Cluster& cluster) {
  if (restore_) {
    restore_->is_held = restore_->is_held && cluster.state().is_held();
    known_clock_error_ = leader().wall_time() - stage_.now();
    return;
  }
  require(!cluster.state().is_held(), kFromState,
          "the cluster is held, though nothing was restored");
  if (const Duration error = leader().wall_time() - stage_.now();
      std::exchange(known_clock_error_, error) != error)
    patient_until_ = leader().wall_time() + cluster.config().patience();
  const Sites& sites = cluster.state().sites();
  for (Row row = 0; row < sites.size(); ++row) {
    const NodeRecord& record = *sites[row].record;
    NodeHistory& history = node(record.node.name);
    if (record.is_unhealthy()) history.last_seen_down = stage_.now();
    if (std::exchange(history.is_down, record.down_since.has_value()) || !record.down_since)
      continue;
    const Duration silence = stage_.now() - std::max(history.last_heard, attentive_since_);
    require(silence >= cluster.config().patience(), kSilence,
            "{} is called down after only {} of silence", record.node.name,
            Stage::text_of(silence));
  }
  judge_disruptions(cluster, false);
}

void Witness::server_decided(const Changes& changes) {
  if (restore_) return;
  for (const auto& [serial, change] : changes) {
    const Ref<Alloc> before = as<Alloc>(change.before);
    const Ref<Alloc> after = as<Alloc>(change.after);
    const Ref<Alloc> subject = after == nullptr ? before : after;
    if (subject == nullptr || (before != nullptr && before->ended())) continue;
    // An allocation that ends and is collected in one commit appears only as a deletion.
    if (after == nullptr ? live_processes(*before).empty()
                         : !after->ended_as(model::Outcome::kLost))
      continue;
    const NodeHistory& host = node(agent_of(subject->node).name());
    require(host.purge_asked || host.wiped || host.last_seen_down >= last_decision_, kSilence,
            "{} is lost, though its node is not down", subject->id.short_text());
  }
  last_decision_ = stage_.now();
}

void Witness::server_spoke(const std::string& server, bool is_current) {
  require(is_current, kFromState, "{} speaks, though another server has taken over", server);
}

void Witness::message_sent(std::size_t size) {
  constexpr std::size_t kLargestItem = 8000;  // A job or a report, of those that scripts can make.
  require(size <= leader().config.piece_size + kLargestItem, kContained,
          "a message has grown to {} bytes", size);
}

void Witness::server_acknowledged(Index index) {
  require(index <= archive_.index(), kFromState, "index {} was acknowledged with only {} stored",
          index, archive_.index());
}

void Witness::server_stored(const Counters& counters, const Changes& changes) {
  archive_.apply(counters, changes);
  if (restore_) {
    for (const auto& [serial, change] : changes) narrate(change);
    return;
  }
  for (const auto& [serial, change] : changes) {
    if (const Ref<JobVersion> version = as<JobVersion>(change.after)) judge_version(*version);
    if (const Ref<Alloc> after = as<Alloc>(change.after)) alloc(after->id).stored = after;
  }
  judge_sets(changes);
  for (const auto& [serial, change] : changes) {
    narrate(change);
    judge_pace(change);
    judge_lock(change);
    if (const Ref<JobRecord> record = as<JobRecord>(change.after);
        record != nullptr && !change.before)
      judge_new_job(*record);
    judge_alloc(as<Alloc>(change.before), as<Alloc>(change.after));
  }
}

void Witness::judge_alloc(const Ref<Alloc>& before, const Ref<Alloc>& after) {
  if (after == nullptr && before != nullptr && !before->ended())
    alloc(before->id).lost_at = stage_.now();
  if (after == nullptr && before != nullptr && before->ended()) judge_collection(*before);
  if (after == nullptr) return;
  if (before == nullptr) {
    judge_placement(*after);
  } else {
    judge_change(*before, *after);
  }
  if (after->stop() != nullptr && (before == nullptr || before->stop() == nullptr))
    judge_stop(*after, *after->stop());
  if (after->ended() && (before == nullptr || !before->ended()))
    judge_end(*after, std::get<model::Ended>(after->phase));
}

void Witness::narrate(const Change& change) {
  if (stage_.detail == Stage::Detail::kNone) return;
  narrate_deployment(change);
  if (const Ref<NodeRecord> now = as<NodeRecord>(change.after)) {
    const Ref<NodeRecord> old = as<NodeRecord>(change.before);
    if (old != nullptr && old->down_since.has_value() != now->down_since.has_value())
      stage_.say("{} is {}", now->node.name, now->down_since ? "down" : "back");
    if (now->drain && now->drain->status == DrainStatus::kComplete &&
        (old == nullptr || !old->drain || old->drain->updated_at != now->drain->updated_at ||
         old->is_draining()))
      stage_.say("{} is drained", now->node.name);
  }
  const Ref<Alloc> before = as<Alloc>(change.before);
  const Ref<Alloc> after = as<Alloc>(change.after);
  if (after == nullptr || (before != nullptr && before->ended())) return;
  const model::Stop* stop = after->stop();
  const std::string cause = stop == nullptr
                                ? ""
                                : fmt::format(" by {}{}", name_of(stop->cause),
                                              stop->overrode_budget ? ", over its budget" : "");
  if (const auto* end = std::get_if<model::Ended>(&after->phase)) {
    stage_.say("{} {}{}", label(*after), name_of(end->outcome), cause);
  } else {
    stage_.whisper("{} is stored as {} {}{}", label(*after), after->id.short_text(),
                   name_of(after->client_status()), stop == nullptr ? "" : ", stopping" + cause);
  }
}

// Only a user's change to its work, or a stop, lets a slot that has succeeded run again.
void Witness::judge_version(const JobVersion& version) {
  judge_rollback(version);
  std::erase_if(succeeded_, [&](const auto& entry) {
    const auto& [slot, ran] = entry;
    return slot.job == version.job &&
           (ends_run(archive_.spec(ran), version.spec) ||
            !formats::same_work(archive_.spec(ran), version.spec, slot.group) ||
            slot.index >= version.spec.find_group(slot.group)->count);
  });
}

void Witness::judge_placement(const Alloc& placed) {
  alloc(placed.id).placed_at = last_decision_;

  judge_heir(placed);
  const model::Job& spec = archive_.spec(placed.version);
  require(!succeeded_.contains(placed.slot), kOutcome, "{} runs again after it has succeeded",
          label(placed));

  if (const auto failure = failed_.extract(placed.slot)) {
    const AllocHistory& failed = alloc(failure.mapped());
    const auto& policy = spec.find_group(placed.slot.group)->reschedule_policy;
    Instant failed_at = failed.placed_at;
    for (const auto& [task, moment] : failed.ended_unasked) failed_at = std::max(failed_at, moment);
    if (failed.stored->trial.is_healthy == false)  // The failure counts from the unhealthy verdict.
      failed_at = std::min(failed_at, failed.stored->trial.judged_at);
    // A set's restart and a rollback each create a version without any user request.
    const bool is_new_run = placed.version > failed.stored->version;
    const bool is_excused = is_new_run ||
                            job(spec.id).last_request >= failed.placed_at - kLongestCommit ||
                            leader().clock_was_set();
    require(is_excused || (policy && last_decision_ >= failed_at + policy->delay), kBrake,
            "{} is replaced with no back-off", label(placed));
  }

  constexpr std::size_t kChurn = 30;
  std::deque<Instant>& times = placements_[placed.slot];
  times.push_back(stage_.now());
  if (times.size() > kChurn) times.pop_front();
  require(times.size() < kChurn || times.back() - times.front() > 10s, kBrake,
          "{} is placed over and over", label(placed));

  int holders = 0;
  int unended = 0;
  model::Capacity wanted;
  for (const auto& [id, other] : archive_.allocs()) {
    holders += other->slot == placed.slot && other->wanted() && other->yields == model::Yield::kNone
                   ? 1
                   : 0;
    unended += other->slot == placed.slot && !other->ended() ? 1 : 0;
    if (other->node == placed.node && other->wanted()) wanted = wanted + other->allotment.capacity;
  }
  require(holders <= 1 && unended <= 2, kOneHolder,
          "the slot of {} has {} holders and {} allocations", label(placed), holders, unended);
  require(!placed.wanted() || wanted.excess_over(archive_.node(placed.node)->node.usable()).empty(),
          kExitReleases, "{} is placed where there is no room", label(placed));
}

void Witness::judge_change(const Alloc& before, const Alloc& after) {
  if (const auto* end = std::get_if<model::Ended>(&before.phase)) {
    require(after.ended(), kOneHolder, "{} has come back from its end", label(after));
    require(after.ended_as(end->outcome), kOutcome, "the outcome of {} has changed", label(after));
  }
  const model::Stop* was = before.stop();
  const model::Stop* is = after.stop();
  if (was == nullptr) return;
  require(is != nullptr && is->cause == was->cause, kOutcome,
          "the cause of the stop of {} has changed", label(after));
  require(is == nullptr || is->deadline <= was->deadline, kFromState,
          "the deadline of {} has moved later", label(after));
}

// Work stops only when it should.
// Users are told by when the stop will be over, and a lost node's work is given up by that time.
void Witness::judge_stop_deadline(const Alloc& stopped, const model::Stop& stop) {
  const cluster::NodeRecord* host = archive_.node(stopped.node);
  if (stop.urgency != model::Urgency::kGraceful || host == nullptr || host->drain) return;
  const Duration needed =
      stop_length(*archive_.spec(stopped.version).find_group(stopped.slot.group), host->node);
  require(stop.deadline >= stop.since + needed, kOneStop, "{} has {} to stop, and may need {}",
          label(stopped), Stage::text_of(stop.deadline - stop.since), Stage::text_of(needed));
}

void Witness::judge_stop(const Alloc& stopped, const model::Stop& stop) {
  alloc(stopped.id).stop_ordered_at = stage_.now();
  judge_stop_deadline(stopped, stop);
  const Refs<JobVersion> versions = archive_.versions_since(stopped.version);
  const auto any_later = [&](auto test) {
    return std::any_of(versions.begin() + 1, versions.end(),
                       [&](const auto& v) { return test(v->spec); });
  };
  bool has_reason = false;
  switch (stop.cause) {
    case model::Cause::kJobStop:
      has_reason = any_later([](const model::Job& spec) { return spec.stop; });
      break;
    case model::Cause::kUpdate: has_reason = versions.size() > 1; break;
    case model::Cause::kScaleDown:
      has_reason = any_later([&](const model::Job& spec) {
        const model::Group* group = spec.find_group(stopped.slot.group);
        return group == nullptr || group->count <= stopped.slot.index;
      });
      break;
    case model::Cause::kAllocStop: has_reason = alloc(stopped.id).stop_asked; break;
    case model::Cause::kPreemption: {
      // The newcomer may have had another priority in between.
      const Ref<Alloc>& newcomer = alloc(stopped.preempted_by).stored;
      has_reason =
          newcomer == nullptr || newcomer->priority >= stopped.priority + 10 ||
          job(archive_.spec(newcomer->version).id).last_request >= last_decision_ - kLongestCommit;
      break;
    }
    case model::Cause::kNodeUnsuited:
      // Pretend nodes differ only in class, and a driver that does not answer is no reason.
      require(std::ranges::any_of(versions,
                                  [&](const Ref<JobVersion>& version) {
                                    const model::Group* group =
                                        version->spec.find_group(stopped.slot.group);
                                    return group == nullptr ||
                                           !suits(archive_.node(stopped.node)->node, *group);
                                  }),
              kSilence, "{} is stopped though its node suits it", label(stopped));
      has_reason = versions[0]->spec.is_system();
      break;
    case model::Cause::kTaint:
    case model::Cause::kDrain:
    case model::Cause::kRebalance: return;  // These were judged in their step.
    case model::Cause::kCanaryDropped:
      has_reason = stopped.slot.is_spare || stopped.trial.is_canary;
      break;
    case model::Cause::kVerdict:
    case model::Cause::kSetRestart:
    case model::Cause::kSuspension: has_reason = has_set_reason(stopped, stop.cause); break;
    case model::Cause::kUnhealthy: has_reason = stopped.trial.is_healthy == false; break;
    case model::Cause::kDuplicate:
      has_reason = alloc(stopped.id).has_yielded || alloc(stopped.previous).has_yielded;
      break;
  }
  require(has_reason, kOneStop, "{} is stopped by {} for no reason", label(stopped),
          name_of(stop.cause));
}

void Witness::judge_end(const Alloc& ended, const model::Ended& end) {
  AllocHistory& history = alloc(ended.id);
  const model::Job& spec = archive_.spec(ended.version);
  const bool is_current =
      !end.stop && !history.has_yielded && archive_.versions_since(ended.version).size() == 1;
  require(end.outcome == model::Outcome::kLost || live_processes(ended).empty(), kNoLeftovers,
          "{} has ended while it has processes", label(ended));
  switch (end.outcome) {
    case model::Outcome::kSucceeded: {
      const std::vector<model::Task>& tasks = spec.find_group(ended.slot.group)->tasks;
      const auto is_done = [&](const model::Task& task) {
        return history.finished.contains(task.name);
      };
      const bool leader_is_done = std::ranges::any_of(
          tasks, [&](const model::Task& task) { return is_done(task) && task.leader; });
      const bool mains_are_done = std::ranges::all_of(
          tasks, [&](const model::Task& task) { return !does_the_work(task) || is_done(task); });
      require(leader_is_done || mains_are_done, kOutcome,
              "{} is said to have succeeded, but did not finish", label(ended));
      if (is_current && spec.is_batch()) succeeded_[ended.slot] = ended.version;
      break;
    }
    case model::Outcome::kFailed:
      require(!history.ended_unasked.empty() || job(spec.id).may_restart_by_check ||
                  may_have_timed_out(agent_of(ended.node), history) ||
                  agent_of(ended.node).machine.failed_setups.contains(ended.id),
              kOutcome, "{} is said to have failed, but nothing did", label(ended));
      if (is_current && !alloc(ended.previous).has_yielded) failed_[ended.slot] = ended.id;
      break;
    case model::Outcome::kInterrupted:
      require(
          end.stop || job(spec.id).may_stop_alone || node(agent_of(ended.node).name()).warned_in,
          kOutcome, "{} was interrupted by nothing", label(ended));
      break;
    case model::Outcome::kLost: history.lost_at = stage_.now(); break;
  }
}

}  // namespace drover::sim
