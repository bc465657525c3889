// Brings each marked job into line with its specification.

#include <algorithm>
#include <utility>

#include "base/probe.h"
#include "core/cluster/cluster.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/placement/feasibility.h"

namespace drover::cluster {
namespace {

// A step takes a few milliseconds, which is what a small job may have to wait.
constexpr std::size_t kEffortPerStep = 20'000;

// What it has or what it is to have, whichever is more.
std::size_t size_of(const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  std::size_t asked = 0;
  for (const model::Group& group : spec.task_groups)
    asked += spec.is_system() ? state.sites().size() : static_cast<std::size_t>(group.count);
  int present = 0;
  for (const auto& [group, tally] : state.tallies(job.serial)) present += tally.unended();
  return std::max(asked, static_cast<std::size_t>(present));
}

// What a change to one of its allocations costs, in changes to a plain one. Each copies its ports.
std::size_t weight_of(const model::Job& spec) {
  constexpr std::size_t kPortsPerChange = 50;
  std::size_t ports = 0;
  for (const model::Group& group : spec.task_groups) {
    for (const model::Network& network : group.networks)
      ports = std::max(ports, network.reserved_ports.size() + network.dynamic_ports.size());
  }
  return 1 + (ports / kPortsPerChange);
}

// Each pass looks at all the job's allocations, so more of those are worth more changes.
std::size_t changes_per_pass(const State& state, const JobRecord& job,
                             const model::ServerConfig& config) {
  const auto plain = std::clamp<std::size_t>(size_of(state, job) / 16, config.shortest_pass, 1000);
  return std::max<std::size_t>(plain / weight_of(state.version(job.version)->spec), 1);
}

}  // namespace

Cluster::Cluster(State state, model::ServerConfig config, std::uint64_t seed, Instant now)
    : state_(std::move(state)),
      config_(std::move(config)),
      random_(seed),
      next_sweep_(now + config_.job_gc_interval) {
  state_.begin_step(now);
  if (!state_.counters().cluster) state_.name_cluster(Uuid::generate(random_));
  state_.name_key(fingerprint_of(config_.cipher));
  ensure_scope(ScopeKind::kNamespace, "default", "Default shared namespace");
  ensure_scope(ScopeKind::kNodePool, "all", "Node pool with all nodes in the cluster.");
  ensure_scope(ScopeKind::kNodePool, "default", "Default node pool.");
  clock_was_set(now);
  for (Row row = 0; row < state_.sites().size(); ++row) {
    if (state_.sites()[row].troubled) to_review_.insert(state_.sites()[row].node().id);
  }
}

std::function<Cluster()> Cluster::copy(Instant now) const {
  std::vector<Uuid> connected;
  for (Row row = 0; row < state_.sites().size(); ++row) {
    if (state_.sites()[row].connected) connected.push_back(state_.sites()[row].node().id);
  }
  return [counters = state_.counters(),
          records = std::make_shared<std::vector<Record>>(state_.records()), config = config_,
          connected = std::move(connected), patient_until = patient_until_, now] {
    Cluster cluster(State(counters, std::exchange(*records, {})), config, 1, now);
    for (const Uuid node : connected) cluster.state_.set_connected(node, true);
    cluster.patient_until_ = patient_until;
    return cluster;
  };
}

void Cluster::clock_was_set(Instant now) {
  give_fresh_grace(now);
  for (const auto& [due, node] : std::exchange(later_reviews_, {})) to_review_.insert(node);
  next_sweep_ = std::min(next_sweep_, now + config_.job_gc_interval);
  for (const Ref<SetRecord>& set : state_.sets()) mark_set(set->serial);
  for (Ref<JobRecord> job = state_.job_after(0); job != nullptr;
       job = state_.job_after(job->serial))
    mark(job->serial, "node-update");
}

int Cluster::rank_of(Serial job) const {
  const model::Job& spec = state_.version(state_.job(job)->version)->spec;
  return spec.stop ? kAboveAll : spec.priority;
}

void Cluster::mark(Serial job, std::string_view trigger) {
  const bool is_large = std::cmp_greater(size_of(state_, *state_.job(job)), config_.large_job_size);
  agenda_.mark(job, rank_of(job), trigger, is_large);
}

void Cluster::mark_for_changed_nodes() {
  agenda_.nodes_changed();
  // All in the line of the large, so that the oldest has the new room whatever its size.
  for (const Ref<Eval>& eval : state_.evals_with(EvalStatus::kBlocked))
    agenda_.mark(eval->job, rank_of(eval->job), "node-update", true);
  for (const Ref<JobRecord>& job : state_.system_jobs()) mark(job->serial, "node-update");
}

Instant Cluster::wake_at() const {
  if (is_held()) return Instant::max();
  if (nodes_changed_ || domains_freed_ || sweep_ || agenda_.has_work() || !to_review_.empty())
    return Instant::min();
  return std::min({agenda_.wake_at().value_or(next_sweep_), zones_due_.value_or(next_sweep_),
                   later_reviews_.empty() ? next_sweep_ : later_reviews_.begin()->first,
                   next_sweep_});
}

void Cluster::advance(Instant now, const SilentFor& silent_for, bool with_large) {
  state_.begin_step(now);
  while (!later_reviews_.empty() && later_reviews_.begin()->first <= now)
    to_review_.insert(later_reviews_.extract(later_reviews_.begin()).value().second);
  for (const Uuid node : std::exchange(to_review_, {})) review_node(node);
  if (std::exchange(nodes_changed_, false)) {
    mark_for_changed_nodes();
    zones_due_ = now;
  }
  for (const Ref<Eval>& eval : std::exchange(domains_freed_, false)
                                   ? state_.evals_with(EvalStatus::kBlocked)
                                   : Refs<Eval>{}) {
    if (state_.job(eval->job)->set != 0) mark(eval->job, "queued-allocs");
  }
  if (zones_due_ && *zones_due_ <= now) tend_zones(silent_for);
  agenda_.wake(now, [this](Serial subject) {
    state_.job(subject) == nullptr ? mark_set(subject) : mark(subject, "node-update");
  });
  // Large jobs have the second half of a step. While steps are full, the waiting and the small
  // take the first in turn. So no line can starve another.
  using enum Agenda::Favour;
  std::size_t effort = 0;
  while (effort < kEffortPerStep) {
    const auto turn = agenda_.next(state_.sites(),
                                   effort > kEffortPerStep / 2 ? kLarge : opens_step_, with_large);
    if (!turn) break;
    effort += reconcile(turn->job, turn->trigger);
  }
  opens_step_ = effort >= kEffortPerStep && opens_step_ == kWaiting ? kSmall : kWaiting;
  collect();
}

PlanInput Cluster::input_for(const JobRecord& job, Instant now) const {
  return {state_,
          scheduler_config(),
          state_.version(job.version)->spec,
          job.serial,
          job.version,
          [](const Slot&) { return true; },
          now,
          patient_until_,
          patient_until_ - config_.patience(),
          state_.deployment_of(job.serial),
          changes_per_pass(state_, job, config_)};
}

// It makes some progress with them at each call. A stop needs none.
bool Cluster::has_tried_rules(const JobRecord& job) const {
  const auto prepare = [&](const Ref<JobVersion>& version) {
    return version->spec.stop || prepare_rules(state_.sites(), version->spec);
  };
  if (is_in_gang(job))
    return std::ranges::all_of(
        state_.set(job.set)->spec->replicated_jobs,
        [&](const model::ReplicatedJob& kind) { return prepare_rules(state_.sites(), kind.job); });
  const Ref<JobVersion> current = state_.version(job.version);
  // Until a deployment is over, slots may be filled with older versions.
  if (current->spec.stop || state_.deployment_of(job.serial) == nullptr) return prepare(current);
  return std::ranges::all_of(kept_versions(state_, job), prepare);
}

Plan Cluster::foresee(const JobRecord& job, Instant now, const Explain& explain) const {
  if (!has_tried_rules(job)) {
    if (explain)
      explain({}, {Code::kScheduling, "The server is still trying its constraints on the nodes"});
    return {.is_cut_short = true};
  }
  Random random = random_;
  if (is_in_gang(job)) {
    auto planned = plan_gang_of(job.set, now, random, [&](const JobRecord& each) {
      return each.serial == job.serial ? explain : Explain{};
    });
    return std::move(std::ranges::find(planned, job.serial, [](const auto& each) {
                       return each.first->serial;
                     })->second);
  }
  PlanInput input = input_for(job, now);
  input.explain = explain;
  return make_plan(input, random);
}

Status Cluster::audit(Instant now) const {
  TRY(state_.audit());
  if (wake_at() <= now || is_held()) return {};
  for (Ref<JobRecord> job = state_.job_after(0); job != nullptr;
       job = state_.job_after(job->serial))
    TRY(audit_job(*job, now));
  for (const Ref<SetRecord>& set : state_.sets()) {
    const SetPlan plan = plan_set(state_, *set, now);
    if (plan.acts() || (plan.look_again && plan.look_again < wake_at()))
      return invalid("job set {} has something to do, and is not on the agenda",
                     quote(set->key.id));
  }
  return {};
}

Status Cluster::audit_job(const JobRecord& job, Instant now) const {
  const Plan plan = foresee(job, now, {});
  if (plan.size() > 0 || (plan.look_again && plan.look_again < wake_at()))
    return invalid("job {} has something to do, and is not on the agenda", quote(job.key.id));
  const auto is_blocked = [&](const Ref<JobRecord>& each) {
    return !state_.evals_with(EvalStatus::kBlocked, each->serial).empty();
  };
  // One job waits for a whole gang, and which one may change as others take room.
  if (is_in_gang(job)
          ? plan.failures.empty() || std::ranges::any_of(state_.jobs_in(job.set), is_blocked)
          : plan.failures.empty() != is_blocked(state_.job(job.serial)))
    return {};
  return invalid("the blocked evaluation of job {} is out of date", quote(job.key.id));
}

std::size_t Cluster::reconcile(Serial subject, std::string_view trigger) {
  const Ref<JobRecord> job = state_.job(subject);
  if (job == nullptr) return reconcile_set(*state_.set(subject));
  if (!has_tried_rules(*job)) {
    mark(subject, trigger);
    return kEffortPerStep;
  }
  if (is_in_gang(*job)) return reconcile_gang(job->set, trigger);
  PlanInput input = input_for(*job, state_.now());
  if (const OpenRound* open = lookup(rounds_, subject);
      open != nullptr && open->version == job->version)
    input.round = &open->round;
  Plan plan = make_plan(input, random_);
  note_round(plan, *job);
  return carry_out(std::move(plan), *job, trigger);
}

void Cluster::note_round(const Plan& plan, const JobRecord& job) {
  if (!plan.is_cut_short) {
    // A group that was passed over may have room by now.
    const auto ended = rounds_.extract(job.serial);
    if (ended && ended.mapped().room_changes != agenda_.room_changes())
      mark(job.serial, "queued-allocs");
    return;
  }
  if (plan.failures.empty()) return;
  OpenRound& open = rounds_[job.serial];
  if (open.version != job.version) open = {{}, job.version, agenda_.room_changes()};
  for (const PlacementFailure& failure : plan.failures) {
    if (std::ranges::count(open.round.failures, failure.group, &PlacementFailure::group) == 0)
      open.round.failures.push_back(failure);
  }
  open.round.want = plan.want;
}

std::size_t Cluster::carry_out(Plan plan, const JobRecord& job, std::string_view trigger) {
  const Ref<JobVersion> version = state_.version(job.version);
  // First, since its own stops may free the room that it waits for. One that is cut short keeps
  // its place among those that wait.
  if (!plan.is_cut_short)
    agenda_.await(job.serial, version->spec.priority, std::move(plan.want), plan.look_again);
  if (plan.launch) {
    launch_on_schedule(job, *plan.launch);
    return kEffortPerChange;
  }
  // Of its own stops, only those that leave a gap or end a surge can let another move begin.
  agenda_.await_health(job.serial, plan.awaits_health && plan.stops.size() > plan.handovers);
  apply(plan, job, eval_for(job, plan, trigger));
  probe<"a pass is cut short">(plan.is_cut_short);
  if (plan.is_cut_short) {
    mark(job.serial, trigger);
    agenda_.go_on(job.serial, plan.size());
  } else {
    close_evals(job, plan);
  }
  agenda_.await_health(job.serial, plan.awaits_health);
  // What it has done is for the next pass to count.
  if (plan.size() > 0 && (!plan.in_place.empty() || !plan.restarts.empty() ||
                          active_deployment(job.serial) != nullptr))
    mark(job.serial, "deployment-watcher");
  if (plan.deployment) put_deployment(*std::move(plan.deployment), plan.rolls_back);
  return plan.effort + ((plan.size() + 2) * kEffortPerChange * weight_of(version->spec));
}

}  // namespace drover::cluster
