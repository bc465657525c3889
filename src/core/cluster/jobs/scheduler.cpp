#include "core/cluster/jobs/scheduler.h"

#include "base/probe.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/apply.h"
#include "core/cluster/jobs/evals.h"
#include "core/cluster/jobs/launches.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/jobs/wakeups.h"
#include "core/cluster/sets/passes.h"
#include "core/cluster/sets/wakeups.h"
#include "core/cluster/settings/requests.h"

namespace drover::cluster {
namespace {

struct Scheduler final : Module {
  struct OpenRound {
    Round round;
    Serial version = 0;
    std::uint64_t room_changes = 0;  // The agenda's count of room changes when the round began.
  };

  void begin_grace(Cluster& cluster) override;
  void review_all(Cluster& cluster) override;
  [[nodiscard]] Instant wake_at(const Cluster& cluster) const override;
  void advance(Cluster& cluster, const Circumstances& circumstances) override;
  [[nodiscard]] Status audit(const Cluster& cluster, Instant now) const override;

  std::map<Serial, OpenRound> rounds;  // By job.
  Agenda::Favour opens_step = Agenda::Favour::kWaiting;
  bool nodes_changed = false;
};

// A step takes a few milliseconds, which is what a small job may have to wait.
constexpr std::size_t kEffortPerStep = 20'000;

// The cost of changing one of the job's allocations, relative to one with no ports, since each
// change copies the ports.
std::size_t weight_of(const model::Job& spec) {
  constexpr std::size_t kPortsPerChange = 50;
  std::size_t ports = 0;
  for (const model::Group& group : spec.task_groups) {
    for (const model::Network& network : group.networks)
      ports = std::max(ports, network.reserved_ports.size() + network.dynamic_ports.size());
  }
  return 1 + (ports / kPortsPerChange);
}

// Each pass reads all the job's allocations, so a larger job may make more changes in a pass.
std::size_t changes_per_pass(const State& state, const JobRecord& job,
                             const model::ServerConfig& config) {
  const auto plain = std::clamp<std::size_t>(size_of(state, job) / 16, config.shortest_pass, 1000);
  return std::max<std::size_t>(plain / weight_of(state.version(job.version)->spec), 1);
}

void wake_for_changed_nodes(Cluster& cluster) {
  const State& state = cluster.state();
  cluster.agenda().nodes_changed();
  // All blocked jobs go in the queue of large jobs, so that the oldest gets the new room whatever
  // its size.
  for (const Ref<Eval>& eval : state.evals_with(EvalStatus::kBlocked))
    cluster.agenda().mark(eval->job, rank_of(state, eval->job), "node-update", true);
  for (const Ref<JobRecord>& job : state.system_jobs())
    wake_job(cluster, job->serial, "node-update");
}

// Whether the job's rules have been tried on every node. Each call makes some progress. A stopped
// job needs no rules.
bool has_tried_rules(const State& state, const JobRecord& job) {
  const auto prepare = [&](const Ref<JobVersion>& version) {
    return version->spec.stop || prepare_rules(state.sites(), version->spec);
  };
  if (is_in_gang(state, job))
    return std::ranges::all_of(
        state.set(job.set)->spec->replicated_jobs,
        [&](const model::ReplicatedJob& kind) { return prepare_rules(state.sites(), kind.job); });
  const Ref<JobVersion> current = state.version(job.version);
  // Until a deployment is over, slots may be filled with older versions.
  if (current->spec.stop || deployment_of(state, job.serial) == nullptr) return prepare(current);
  return std::ranges::all_of(kept_versions(state, job), prepare);
}

Status audit_job(const Cluster& cluster, const JobRecord& job, Instant now) {
  const State& state = cluster.state();
  const Plan plan = foresee(cluster, job, now, {});
  if (plan.size() > 0 || (plan.look_again && plan.look_again < cluster.wake_at()))
    return invalid("job {} has something to do, and is not on the agenda", quote(job.key.id));
  const auto is_blocked = [&](const Ref<JobRecord>& each) {
    return !state.evals_with(EvalStatus::kBlocked, each->serial).empty();
  };
  // One job holds the blocked evaluation for a whole gang, and which one may change.
  if (is_in_gang(state, job)
          ? plan.failures.empty() || std::ranges::any_of(state.jobs_in(job.set), is_blocked)
          : plan.failures.empty() != is_blocked(state.job(job.serial)))
    return {};
  return invalid("the blocked evaluation of job {} is out of date", quote(job.key.id));
}

void note_round(Cluster& cluster, const Plan& plan, const JobRecord& job) {
  auto& scheduler = cluster.module<Scheduler>();
  if (!plan.is_cut_short) {
    // A group that was passed over may have room by now.
    const auto ended = scheduler.rounds.extract(job.serial);
    if (ended && ended.mapped().room_changes != cluster.agenda().room_changes())
      wake_job(cluster, job.serial, "queued-allocs");
    return;
  }
  if (plan.failures.empty()) return;
  Scheduler::OpenRound& open = scheduler.rounds[job.serial];
  if (open.version != job.version) open = {{}, job.version, cluster.agenda().room_changes()};
  for (const PlacementFailure& failure : plan.failures) {
    if (std::ranges::count(open.round.failures, failure.group, &PlacementFailure::group) == 0)
      open.round.failures.push_back(failure);
  }
  open.round.want = plan.want;
}

std::size_t run_pass(Cluster& cluster, Serial subject, std::string_view trigger) {
  const State& state = cluster.state();
  auto& scheduler = cluster.module<Scheduler>();
  const Ref<JobRecord> job = state.job(subject);
  if (job == nullptr) return run_set_pass(cluster, *state.set(subject));
  if (!has_tried_rules(state, *job)) {
    wake_job(cluster, subject, trigger);
    return kEffortPerStep;
  }
  if (is_in_gang(state, *job)) return run_gang_pass(cluster, job->set, trigger);
  PlanInput input = input_for(cluster, *job, cluster.now());
  if (const Scheduler::OpenRound* open = lookup(scheduler.rounds, subject);
      open != nullptr && open->version == job->version)
    input.round = &open->round;
  Plan plan = make_plan(input, cluster.random());
  note_round(cluster, plan, *job);
  return carry_out(cluster, std::move(plan), *job, trigger);
}

// The plans for work on a silent node count from the end of the grace.
void Scheduler::begin_grace(Cluster& cluster) {
  const Sites& sites = cluster.state().sites();
  for (Row row = 0; row < sites.size(); ++row) {
    if (!sites[row].record->is_unhealthy()) continue;
    for (const Alloc* tenant : sites[row].tenants)
      wake_job(cluster, tenant->slot.job, "node-update");
  }
}

void Scheduler::review_all(Cluster& cluster) {
  const State& state = cluster.state();
  for (Ref<JobRecord> job = state.job_after(0); job != nullptr; job = state.job_after(job->serial))
    wake_job(cluster, job->serial, "node-update");
}

Instant Scheduler::wake_at(const Cluster& cluster) const {
  if (nodes_changed || cluster.agenda().has_work()) return Instant::min();
  return cluster.agenda().wake_at().value_or(Instant::max());
}

void Scheduler::advance(Cluster& cluster, const Circumstances& circumstances) {
  if (std::exchange(nodes_changed, false)) wake_for_changed_nodes(cluster);
  cluster.agenda().wake(cluster.now(), [&](Serial subject) {
    if (cluster.state().job(subject) == nullptr) {
      wake_set(cluster, subject);
    } else {
      wake_job(cluster, subject, "node-update");
    }
  });
  // Large jobs have the second half of a step. While steps are full, the waiting and the small
  // take the first in turn. So no line can starve another.
  using enum Agenda::Favour;
  std::size_t effort = 0;
  while (effort < kEffortPerStep) {
    const auto turn = cluster.agenda().next(cluster.state().sites(),
                                            effort > kEffortPerStep / 2 ? kLarge : opens_step,
                                            circumstances.with_large);
    if (!turn) break;
    effort += run_pass(cluster, turn->job, turn->trigger);
  }
  opens_step = effort >= kEffortPerStep && opens_step == kWaiting ? kSmall : kWaiting;
}

Status Scheduler::audit(const Cluster& cluster, Instant now) const {
  const State& state = cluster.state();
  for (Ref<JobRecord> job = state.job_after(0); job != nullptr; job = state.job_after(job->serial))
    TRY(audit_job(cluster, *job, now));
  return {};
}

template <class T>
void note_new_room(Cluster& cluster, const T*, const T*) {
  cluster.module<Scheduler>().nodes_changed = true;
}

}  // namespace

void add_scheduler(Cluster& cluster) {
  cluster.add_module<Scheduler>();
  cluster.listen<NodeRecord>(note_new_room<NodeRecord>);
  cluster.listen<Settings>(note_new_room<Settings>);  // New settings may let waiting jobs preempt.
}

PlanInput input_for(const Cluster& cluster, const JobRecord& job, Instant now) {
  const State& state = cluster.state();
  return {state,
          scheduler_config(cluster),
          state.version(job.version)->spec,
          job.serial,
          job.version,
          [](const Slot&) { return true; },
          now,
          cluster.patient_until(),
          cluster.patient_until() - cluster.config().patience(),
          deployment_of(state, job.serial),
          changes_per_pass(state, job, cluster.config())};
}

Plan foresee(const Cluster& cluster, const JobRecord& job, Instant now, const Explain& explain) {
  const State& state = cluster.state();
  if (!has_tried_rules(state, job)) {
    if (explain)
      explain({}, {Code::kScheduling, "The server is still trying its constraints on the nodes"});
    return {.is_cut_short = true};
  }
  Random random = cluster.random();
  if (is_in_gang(state, job)) {
    auto planned = plan_gang_of(cluster, job.set, now, random, [&](const JobRecord& each) {
      return each.serial == job.serial ? explain : Explain{};
    });
    return std::move(std::ranges::find(planned, job.serial, [](const auto& each) {
                       return each.first->serial;
                     })->second);
  }
  PlanInput input = input_for(cluster, job, now);
  input.explain = explain;
  return make_plan(input, random);
}

std::size_t carry_out(Cluster& cluster, Plan plan, const JobRecord& job, std::string_view trigger) {
  const State& state = cluster.state();
  const Ref<JobVersion> version = state.version(job.version);
  // The wait is registered before the plan is applied, since the job's own stops may free the room
  // that it waits for. A job whose plan is cut short keeps its place among the waiting jobs.
  if (!plan.is_cut_short)
    cluster.agenda().await(job.serial, version->spec.priority, std::move(plan.want),
                           plan.look_again);
  if (plan.launch) {
    launch_on_schedule(cluster, job, *plan.launch);
    return kEffortPerChange;
  }
  // Of its own stops, only those that leave a gap or end a surge can let another move begin.
  cluster.agenda().await_health(job.serial,
                                plan.awaits_health && plan.stops.size() > plan.handovers);
  apply_plan(cluster, plan, job, eval_for(cluster, job, plan, trigger));
  probe<"a pass is cut short">(plan.is_cut_short);
  if (plan.is_cut_short) {
    wake_job(cluster, job.serial, trigger);
    cluster.agenda().go_on(job.serial, plan.size());
  } else {
    close_evals(cluster, job, plan);
  }
  cluster.agenda().await_health(job.serial, plan.awaits_health);
  // Another pass is needed to count the changes that this one has made.
  if (plan.size() > 0 && (!plan.in_place.empty() || !plan.restarts.empty() ||
                          active_deployment(state, job.serial) != nullptr))
    wake_job(cluster, job.serial, "deployment-watcher");
  if (plan.deployment) put_deployment(cluster, *std::move(plan.deployment), plan.rolls_back);
  return plan.effort + ((plan.size() + 2) * kEffortPerChange * weight_of(version->spec));
}

bool is_due_for_pass(const Cluster& cluster, const JobRecord& job) {
  return cluster.agenda().is_marked(job.serial) ||
         (job.is_system && cluster.module<Scheduler>().nodes_changed);
}

void forget_job(Cluster& cluster, Serial job) {
  cluster.agenda().forget(job);
  cluster.module<Scheduler>().rounds.erase(job);
}

}  // namespace drover::cluster
