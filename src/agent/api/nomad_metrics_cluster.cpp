// The leader's metrics under Nomad's names.
#include "agent/api/nomad_metrics.h"
#include "agent/api/views/views.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/nodes/census.h"

namespace drover::api {

namespace {

using namespace cluster;

// contained: a scrape runs on the server's thread, so it looks at only so many jobs.
constexpr int kMostJobsCounted = 20'000;
constexpr int kMostGroupsSummed = 2'000;

void add_summary(const State& state, const JobRecord& job, Samples& samples) {
  using Group = types::GroupSummary;
  for (const auto& [group, summary] : summary_view(state, job).Summary) {
    NamedSample::Labels labels{
        {"job", job.key.id}, {"task_group", group}, {"namespace", job.key.namespace_}};
    add_lineage_labels(state.version(job.version)->spec, labels);
    for (const auto& [name, count] : {std::pair("queued", &Group::Queued),
                                      {"starting", &Group::Starting},
                                      {"running", &Group::Running},
                                      {"complete", &Group::Complete},
                                      {"failed", &Group::Failed},
                                      {"lost", &Group::Lost},
                                      {"unknown", &Group::Unknown}})
      samples.push_back({fmt::format("nomad.nomad.job_summary.{}", name), labels,
                         static_cast<double>(summary.*count)});
  }
}

// Only the resource that has run out counts as blocked.
model::Capacity blocked_by(const PlacementFailure& failure, const model::Job& spec) {
  model::Capacity wanted;
  const model::Group* group = spec.find_group(failure.group);
  for (const model::Task& task : group == nullptr ? std::span<const model::Task>() : group->tasks) {
    if (failure.exhausted.contains("cpu"))
      wanted.cpu += std::int64_t{task.resources.cpu} * failure.unplaced;
    if (failure.exhausted.contains("memory"))
      wanted.memory_mb += std::int64_t{task.resources.memory_mb} * failure.unplaced;
  }
  return wanted;
}

void add_blocked(const State& state, const MaySee& may_see, Samples& samples) {
  const Refs<Eval> blocked = state.evals_with(EvalStatus::kBlocked);
  std::map<std::pair<std::string, NamedSample::Labels>, model::Capacity> sums;
  for (const Ref<Eval>& eval :
       std::span(blocked).first(std::min<std::size_t>(blocked.size(), kMostGroupsSummed))) {
    const model::Job& spec = state.version(state.job(eval->job)->version)->spec;
    for (const PlacementFailure& failure : eval->failures) {
      const auto add = [&](std::string prefix, NamedSample::Labels labels) {
        model::Capacity& sum = sums[{std::move(prefix), std::move(labels)}];
        sum = sum + blocked_by(failure, spec);
      };
      if (may_see(spec.namespace_)) add("job.", {{"namespace", spec.namespace_}, {"job", spec.id}});
      for (const auto& [datacenter, nodes] : failure.available) {
        for (const auto& [node_class, count] :
             failure.classes_exhausted.empty() ? Counts{{"", 0}} : failure.classes_exhausted)
          add("", {{"datacenter", datacenter},
                   {"node_class", node_class},
                   {"node_pool", spec.node_pool}});
      }
    }
  }
  for (const auto& [key, sum] : sums) {
    samples.push_back({"nomad.nomad.blocked_evals." + key.first + "cpu", key.second,
                       static_cast<double>(sum.cpu)});
    samples.push_back({"nomad.nomad.blocked_evals." + key.first + "memory", key.second,
                       static_cast<double>(sum.memory_mb)});
  }
  samples.push_back(
      {"nomad.nomad.blocked_evals.total_blocked", {}, static_cast<double>(blocked.size())});
  // Dashboards chart it. Nothing escapes here, since every rule is cached by class.
  samples.push_back({"nomad.nomad.blocked_evals.total_escaped", {}, 0});
}

}  // namespace

void add_cluster_samples(const State& state, const formats::TelemetryConfig& config,
                         const MaySee& may_see, Samples& samples) {
  std::map<JobStatus, int> counts{
      {JobStatus::kPending, 0}, {JobStatus::kRunning, 0}, {JobStatus::kDead, 0}};
  int jobs = 0;
  std::ptrdiff_t groups = 0;
  state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    const model::Job& spec = state.version(job->version)->spec;
    ++counts[status_of(state, *job)];
    if (groups < kMostGroupsSummed && may_see(spec.namespace_) &&
        !(spec.dispatched && config.disable_dispatched_job_summary_metrics)) {
      groups += std::ssize(spec.task_groups);
      add_summary(state, *job, samples);
    }
    return ++jobs <= kMostJobsCounted;
  });
  for (const auto& [status, count] : counts) {
    if (jobs <= kMostJobsCounted)
      samples.push_back({fmt::format("nomad.nomad.job_status.{}", name_of(status)),
                         {},
                         static_cast<double>(count)});
  }
  add_blocked(state, may_see, samples);
  const NodeCensus census = take_census(state.sites());
  samples.push_back(
      {"nomad.nomad.heartbeat.active",
       {},
       static_cast<double>(census.ready + census.ineligible + census.draining + census.unfit)});
}

}  // namespace drover::api
