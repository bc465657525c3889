// /v1/overview: all that waits or fails, with its reasons.

#include "agent/api/routes.h"
#include "agent/api/views/views.h"
#include "base/overloaded.h"
#include "core/cluster/nodes/census.h"
#include "formats/reason_json.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

void write_trouble(JsonWriter& out, const State& state, const Trouble& trouble) {
  constexpr std::size_t kMostReasons = 5;
  const model::JobKey name = match(
      trouble.subject, [](const std::string& zone) { return model::JobKey{"", zone}; },
      [](const Ref<NodeRecord>& record) { return model::JobKey{"", record->node.name}; },
      [](const auto& work) { return work->key; });
  const Explanation& why = trouble.why;
  out.object([&] {
    out.field("Kind", why.kind)
        .field("ID", why.id)
        .field("Name", name.id)
        .field("Namespace", name.namespace_)
        .field("State", why.state)
        .field("Failing", trouble.is_failing);
    const std::optional<TaskFailure> failure = latest_failure(state, trouble);
    out.key("Failure");
    !failure ? out.value(nullptr) : out.object([&] {
      out.field("AllocID", failure->alloc->id)
          .field("Task", failure->task->name)
          .field("Message", failure->event->message)
          .field("Time", failure->event->time);
    });
    out.key("Reasons").array(
        std::span(why.reasons).first(std::min(why.reasons.size(), kMostReasons)),
        [&](const model::Reason& reason) { formats::write_reason(out, reason); });
  });
}

void write_machines(JsonWriter& out, const Cluster& cluster) {
  out.key("Zones").array(cluster.state().zones().by_name,
                         [&](const auto& zone) { write_zone(out, cluster, zone.first); });
  const NodeCensus census = take_census(cluster.state().sites());
  out.object("Nodes", [&] {
    out.field("Ready", census.ready)
        .field("Draining", census.draining)
        .field("Ineligible", census.ineligible)
        .field("NotReady", census.unfit)
        .field("Down", census.down);
  });
  out.object("Capacity", [&] {
    for (const auto& [name, amount] : {std::pair("CPU", &model::Capacity::cpu),
                                       {"MemoryMB", &model::Capacity::memory_mb},
                                       {"DiskMB", &model::Capacity::disk_mb}})
      out.object(name, [&] {
        out.field("Total", census.usable.*amount).field("Used", census.held.*amount);
      });
  });
}

void write_overview(JsonWriter& out, const Call& call) {
  constexpr std::size_t kMostTroubles = 100;
  Survey found = survey_briefly(
      call,
      {[&](const std::string& name) { return call.may("read-job", name); }, call.may_read_nodes()},
      kMostTroubles);
  out.key("Troubles").array(found.troubles, [&](const Trouble& each) {
    write_trouble(out, call.state(), each);
  });
  out.field("MoreTroubles", found.unexamined);
  out.object("Jobs", [&] {
    out.field("Pending", found.jobs[JobStatus::kPending])
        .field("Running", found.jobs[JobStatus::kRunning])
        .field("Dead", found.jobs[JobStatus::kDead]);
  });
  out.object("Allocations", [&] {
    out.field("Starting", found.allocs.starting)
        .field("Running", found.allocs.running)
        .field("Unknown", found.allocs.unknown);
  });
  if (call.may_read_nodes()) {
    write_machines(out, call.cluster());
  } else {
    out.field("Zones", nullptr).field("Nodes", nullptr).field("Capacity", nullptr);
  }
}

Status read_overview(Call& call) {
  return call.query([&call] { return call.state().counters().index; },
                    [&call](JsonWriter& out) {
                      out.object([&] { write_overview(out, call); });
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
