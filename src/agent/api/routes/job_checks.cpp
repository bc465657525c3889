// Routes that parse, validate or plan a job, and change nothing.
#include "agent/api/job_request.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/plans.h"
#include "agent/api/views/views.h"
#include "core/cluster/jobs/dry_run.h"
#include "core/cluster/placement/feasibility.h"
#include "formats/job_defaults.h"
#include "formats/job_diff.h"
#include "formats/job_file.h"
#include "formats/job_limits.h"
#include "formats/places.h"
#include "io/os/system.h"

namespace drover::api {

namespace {

Status validate_job(Call& call, JobRequest& request) {
  types::Validation view{.DriverConfigValidated = true};
  if (request.job) {
    view.Warnings = warnings_about(call, *request.job);
  } else {
    view.Error = model::summarize(request.job.error());
    view.ValidationErrors = views_of(request.job.error(), std::mem_fn(&model::Problem::text));
  }
  call.reply_durably(json_text(view));
  return {};
}

formats::Diff annotated_diff(const model::Job* old, const model::Job& job,
                             const cluster::Plan& plan) {
  formats::Diff diff = formats::diff_jobs(old, job);
  for (formats::Diff& group : *diff.TaskGroups) {
    const cluster::GroupChanges* changes = lookup(plan.groups, *group.Name);
    if (changes == nullptr) continue;
    Keyed<int>& updates = group.Updates.emplace();
    for (const auto& [name, count] : {std::pair("create", changes->place),
                                      {"create/destroy update", changes->replace},
                                      {"in-place update", changes->in_place},
                                      {"canary", changes->canary},
                                      {"destroy", changes->stop},
                                      {"ignore", changes->ignore}}) {
      if (count > 0) updates.push_back({name, count});
    }
  }
  return diff;
}

types::PlanAnnotations annotations_of(const cluster::State& state, const model::Access& access,
                                      const cluster::Plan& plan) {
  types::PlanAnnotations view;
  for (const cluster::Ref<model::Alloc>& newcomer : plan.placements) {
    for (const Uuid id : newcomer->preempted) {
      const model::Alloc& victim = *state.alloc(id);
      if (access.allows(model::Domain::kNamespace, state.job(victim.slot.job)->key.namespace_,
                        "read-job"))
        view.PreemptedAllocs.push_back(alloc_stub_view(state, victim, {.task_states = false}));
    }
  }
  for (const auto& [group, changes] : plan.groups)
    view.DesiredTGUpdates.push_back({group,
                                     {.Place = changes.place,
                                      .DestructiveUpdate = changes.replace,
                                      .InPlaceUpdate = changes.in_place,
                                      .Stop = changes.stop,
                                      .Ignore = changes.ignore,
                                      .Migrate = changes.migrate,
                                      .Canary = changes.canary,
                                      .Preemptions = changes.preemptions}});
  return view;
}

// The answer to a plan. It needs neither the call nor the state once it has its annotations.
struct PlanReport {
  model::Job job;
  cluster::Ref<cluster::JobVersion> old;
  bool with_diff = false;
  std::string warnings;
  model::Index index = 0;
  cluster::Plan plan{};
  types::PlanAnnotations annotations{};

  void take(cluster::Plan made, const cluster::State& state, const model::Access& access) {
    plan = std::move(made);
    // A job that launches others places nothing itself. As in Nomad, a new version of it counts as
    // its next launch, or a pipeline that deploys only when a plan has changes would skip it.
    if (job.is_parent() && !job.stop && (old == nullptr || old->spec != job)) {
      for (const model::Group& group : job.task_groups) plan.groups[group.name].place = group.count;
    }
    annotations = annotations_of(state, access, plan);
  }

  [[nodiscard]] std::string json() const {
    types::Plan view{.Annotations = annotations,
                     .FailedTGAllocs = failures_view(plan.failures),
                     .JobModifyIndex = old == nullptr ? 0 : old->stamps.create_index,
                     .Warnings = warnings,
                     .Index = index};
    if (with_diff) view.Diff = annotated_diff(old == nullptr ? nullptr : &old->spec, job, plan);
    if (job.periodic) view.NextPeriodicLaunch = plan.look_again;
    return json_text(view);
  }
};

// Other plans and dry runs wait for this thread. The limit is a time, since an estimate of the
// worst case would refuse patterns that are quick in practice.
Status try_rules(const cluster::State& state, const model::Job& job) {
  constexpr Duration kTimeLimit = 20s;
  const Duration began = os::time_since_boot();
  while (!cluster::prepare_rules(state.sites(), job)) {
    if (os::time_since_boot() - began > kTimeLimit)
      return invalid(
          "trying the job's constraints and affinities on the nodes exceeds a plan's limit of {}",
          format_duration(kTimeLimit));
  }
  return {};
}

// contained: a plan that is not quick is made on a copy of the state, on another thread.
Status plan_job(Call& call, JobRequest& request) {
  const Instant now = os::wall_time();
  const auto report =
      std::make_shared<PlanReport>(PlanReport{.job = TRY(valid_job_in(call, request)),
                                              .with_diff = flag_at(request.options, "Diff"),
                                              .index = call.state().counters().index});

  if (const auto stored = call.state().job(report->job.key()))
    report->old = call.state().version(stored->version);
  report->warnings = warnings_about(call, report->job);
  if (std::optional<cluster::Plan> plan =
          cluster::quick_dry_run(call.cluster(), report->job, now)) {
    report->take(*std::move(plan), call.state(), call.access());
    call.agent().worker.run([report] { return report->json(); },
                            std::bind_front(&Call::reply_if_healthy, call.shared_from_this()));
    return {};
  }
  call.reply_apart([report, make_copy = call.cluster().copy(now), access = call.access(),
                    now]() -> Result<std::string> {
    const cluster::Cluster copy = make_copy();
    TRY(try_rules(copy.state(), report->job));
    report->take(cluster::dry_run(copy, report->job, now), copy.state(), access);
    report->plan.placements.clear();
    return report->json();
  });
  return {};
}

Result<std::string> parse(const std::string& text) {
  const Json body = TRY(parse_body(text));
  if (text_at(body, "JobHCL").empty()) return invalid("Job spec is empty");
  const formats::JobInputs inputs{
      .variable_files = {{"variables.hcl", text_at(body, "Variables")}}};
  const formats::JobFile file =
      TRY(formats::read_hcl_job("input.hcl", text_at(body, "JobHCL"), inputs));
  if (!flag_at(body, "Canonicalize")) return to_text(file.job);
  model::Problems problems;
  const model::Place place(problems);
  const Json job =
      formats::fits_limits(file.job, place) ? formats::canonical_job(file.job, place) : Json();
  if (!problems.empty())
    return invalid("{}", formats::describe(problems, file.places, *file.source));
  return to_text(job);
}

// Parsing a file may use its whole work budget, so it runs off the loop.
Status parse_job(Call& call) {
  call.agent().worker.run([&text = call.text()] { return parse(text); },
                          std::bind_front(&Call::reply_or_refuse, call.shared_from_this()));
  return {};
}

bool may_register_somewhere(const Call& call) {
  return call.access().allows_somewhere(model::Domain::kNamespace, "register-job");
}

}  // namespace

Routes job_check_routes() {
  using namespace needs;
  using enum Verb;
  return {{kQuestion, "/v1/job/*/plan", with_job<plan_job>, in_some_namespace("plan-job")},
          {kQuestion, "/v1/validate/job", with_job<validate_job>,
           in_some_namespace("read-job").or_else(may_register_somewhere)},
          {kQuestion, "/v1/jobs/parse", parse_job, in_some_namespace("parse-job"), Target::kAgent}};
}

}  // namespace drover::api
