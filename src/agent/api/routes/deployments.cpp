// Routes for deployments.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "agent/api/views/views.h"
#include "core/cluster/deployments/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

Status list_deployments(Call& call) {
  return call.query(Topic::kDeployments, [&call](JsonWriter& out) {
    return write_all<Deployment>(
        call, out, [](const Deployment&) { return true; },
        [&](JsonWriter& to, const Deployment& each) {
          write_json(to, deployment_view(call.state(), each));
        });
  });
}

Status read_deployment(Call& call) {
  return about_record(call, Topic::kDeployments, &State::deployment, "deployment",
                      [&call](JsonWriter& out, const Deployment& deployment) {
                        write_json(out, deployment_view(call.state(), deployment));
                        return Status();
                      });
}

Status list_deployment_allocs(Call& call) {
  const Uuid id = TRY(call.subject_id());
  const auto job = [&call, id]() -> Serial {
    const Ref<Deployment> deployment = call.state().deployment(id);
    return deployment == nullptr ? 0 : deployment->job;
  };
  return list_allocs_where(call, job,
                           [id](const Alloc& alloc) { return alloc.trial.deployment == id; });
}

using TurnResult = Result<cluster::DeploymentReceipt>;

TurnResult promote(Cluster& cluster, Uuid id, const Json& body) {
  Strings groups;
  for (const Json& group : items_at(body, "Groups")) groups.push_back(to_display_text(group));
  if (flag_at(body, "All") != groups.empty()) return invalid("give either All or Groups");
  return cluster::promote_deployment(cluster, id, groups, os::wall_time());
}

TurnResult give_up(Cluster& cluster, Uuid id, const Json&) {
  return cluster::fail_deployment(cluster, id, os::wall_time());
}

TurnResult pause(Cluster& cluster, Uuid id, const Json& body) {
  return cluster::pause_deployment(cluster, id, flag_at(body, "Pause"), os::wall_time());
}

TurnResult set_health(Cluster& cluster, Uuid id, const Json& body) {
  // contained: all of a request's verdicts are stored in one step.
  constexpr std::size_t kMostVerdicts = 10'000;
  std::map<Uuid, bool> verdicts;
  for (const bool is_healthy : {true, false}) {
    for (const Json& each :
         items_at(body, is_healthy ? "HealthyAllocationIDs" : "UnhealthyAllocationIDs")) {
      const std::optional<Uuid> alloc = Uuid::parse(to_display_text(each));
      if (!alloc) return invalid("the allocation id {} is not a UUID", to_text(each));
      if (verdicts.emplace(*alloc, is_healthy).first->second != is_healthy)
        return invalid("allocation {} cannot be both healthy and unhealthy", alloc->short_text());
    }
  }
  if (verdicts.size() > kMostVerdicts)
    return invalid("one request has a limit of {} allocations", kMostVerdicts);
  return cluster::set_health(cluster, id, verdicts, os::wall_time());
}

template <TurnResult (*Act)(Cluster&, Uuid, const Json&)>
Status steer(Call& call) {
  const Uuid id = TRY(call.subject_id());
  const Json body = TRY(call.body());
  if (const std::string named = text_at(body, "DeploymentID");
      !named.empty() && Uuid::parse(named) != id)
    return invalid("Deployment ID does not match");
  const cluster::DeploymentReceipt turn = TRY(Act(call.cluster(), id, body));
  const Index index = call.state().counters().index;
  call.reply_durably(
      json_text(types::DeploymentReceipt{turn.eval.text(), index, index, index, turn.reverted_to}));
  return {};
}

}  // namespace

Routes deployment_routes() {
  using namespace needs;
  using enum Verb;
  return {
      {kRead, "/v1/deployments", list_deployments, in_namespace("read-job")},
      {kRead, "/v1/deployment/*", read_deployment, of_deployment("read-job")},
      {kRead, "/v1/deployment/allocations/*", list_deployment_allocs, of_deployment("read-job")},
      {kWrite, "/v1/deployment/promote/*", steer<promote>, of_deployment("promote-deployment")},
      {kWrite, "/v1/deployment/fail/*", steer<give_up>, of_deployment("fail-deployment")},
      {kWrite, "/v1/deployment/pause/*", steer<pause>, of_deployment("pause-deployment")},
      {kWrite, "/v1/deployment/allocation-health/*", steer<set_health>,
       of_deployment("set-alloc-health-deployment")}};
}

}  // namespace drover::api
