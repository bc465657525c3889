// /v1/overview: all that waits or fails, with its reasons.

#include "agent/api/types/overview.h"

#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "base/overloaded.h"
#include "core/cluster/nodes/census.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

types::Trouble trouble_view(const State& state, const Trouble& trouble) {
  constexpr std::size_t kMostReasons = 5;
  const model::JobKey name = match(
      trouble.subject, [](const std::string& zone) { return model::JobKey{"", zone}; },
      [](const Ref<NodeRecord>& record) { return model::JobKey{"", record->node.name}; },
      [](const auto& work) { return work->key; });
  const Explanation& why = trouble.why;
  types::Trouble view{
      .Kind = why.kind,
      .ID = why.id,
      .Name = name.id,
      .Namespace = name.namespace_,
      .State = why.state,
      .Failing = trouble.is_failing,
      .Reasons = views_of(std::span(why.reasons).first(std::min(why.reasons.size(), kMostReasons)),
                          types::reason_view)};
  if (const std::optional<TaskFailure> failure = latest_failure(state, trouble))
    view.Failure = {failure->alloc->id.text(), failure->task->name, failure->event->message,
                    failure->event->time};
  return view;
}

void add_machines(const Cluster& cluster, types::Overview& view) {
  const NodeCensus census = take_census(cluster.state().sites());
  view.Zones = zones_view(cluster);
  view.Nodes = {census.ready, census.draining, census.ineligible, census.unfit, census.down};
  view.Capacity = {.CPU = {census.usable.cpu, census.held.cpu},
                   .MemoryMB = {census.usable.memory_mb, census.held.memory_mb},
                   .DiskMB = {census.usable.disk_mb, census.held.disk_mb}};
}

types::Overview overview_of(const Call& call) {
  constexpr std::size_t kMostTroubles = 100;
  Survey found = survey_briefly(
      call,
      {[&](const std::string& name) { return call.may("read-job", name); }, call.may_read_nodes()},
      kMostTroubles);
  types::Overview view{
      .Troubles = views_of(found.troubles,
                           [&](const Trouble& each) { return trouble_view(call.state(), each); }),
      .MoreTroubles = found.unexamined,
      .Jobs = {found.jobs[JobStatus::kPending], found.jobs[JobStatus::kRunning],
               found.jobs[JobStatus::kDead]},
      .Allocations = {found.allocs.starting, found.allocs.running, found.allocs.unknown}};
  if (call.may_read_nodes()) add_machines(call.cluster(), view);
  return view;
}

Status read_overview(Call& call) {
  return call.query([&call] { return call.state().counters().index; },
                    [&call](JsonWriter& out) {
                      write_json(out, overview_of(call));
                      return Status();
                    });
}

}  // namespace

Survey survey_briefly(const Call& call, SurveyScope scope, std::size_t most) {
  constexpr std::size_t kAlwaysExplained = 10;
  std::optional<Duration> deadline;
  scope.goes_on = [&](std::size_t explained) {
    if (!deadline) deadline = os::time_since_boot() + 30ms;
    return explained < kAlwaysExplained || (explained < most && os::time_since_boot() < *deadline);
  };
  return survey(call.state(), call.server().host().explainer(), scope);
}

Routes overview_routes() {
  return {{Verb::kRead, "/v1/overview", read_overview,
           needs::in_some_namespace("read-job").or_else([](const Call& call) {
             return call.may_read_nodes();
           }),
           Target::kLeader}};
}

}  // namespace drover::api
