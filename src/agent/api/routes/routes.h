#pragma once

#include "agent/api/call.h"
#include "agent/api/types/agents.h"
#include "core/cluster/overview/troubles.h"

namespace drover::api {

const Routes& all_routes();

Routes job_write_routes();
Routes job_check_routes();
Routes launch_routes();
Routes job_read_routes();
Routes job_tag_routes();
Routes action_routes();
Routes scaling_routes();
Routes monitor_routes();
Routes job_set_routes();
Routes record_routes();
Routes deployment_routes();
Routes service_routes();
Routes variable_routes();
Routes node_routes();
Routes scope_routes();
Routes event_routes();
Routes why_routes();
Routes search_routes();
Routes overview_routes();
Routes map_routes();
Routes metrics_routes();
Routes page_routes();
Routes disruption_routes();
Routes cluster_routes();
Routes agent_routes();
Routes client_routes();
Routes file_routes();
Routes usage_routes();
Routes exec_routes();
Routes disk_routes();
Routes acl_routes();
Routes role_routes();
Routes auth_method_routes();
Routes login_routes();
Routes keyring_routes();
Routes server_routes();
Routes backup_routes();

// Answers with the list of the jobs that `keep` accepts, of those that the request asks for.
Status list_jobs_where(Call& call, std::function<bool(const model::Job&)> keep);
// Answers with the allocations of a job that `keep` accepts. `job` is called again after a wait,
// and returns 0 if there is no such job.
Status list_allocs_where(Call& call, std::function<model::Serial()> job,
                         std::function<bool(const model::Alloc&)> keep);
Status list_nodes_where(Call& call, std::function<bool(const model::Node&)> keep);
// Surveys the cluster for about 30 ms at most, and explains at most `most` troubles. Requires: this
// server is the leader.
cluster::Survey survey_briefly(const Call& call, cluster::SurveyScope scope, std::size_t most);
Status acknowledge_node_change(Call& call);
// Whether the caller may mount the host volumes that the job names.
Status check_volumes(const Call& call, const model::Job& job);
// Checks that the caller may mount a pod's host paths. A node that joins later may offer more
// volumes, so each path also gets the list of volumes that the caller may use.
Status confine_host_paths(const Call& call, model::Job& job, bool is_trial);
// Whether the caller has shown a task's identity. As in Nomad, it may then read every namespace's
// services.
bool is_workload(const Call& call);

// Whether a node asks, in its own name, about itself.
bool is_about_itself(const Call& call);
// Fails while the cluster is held after a restore.
Status check_not_held(const Call& call);
// Replies to a read of data that is not stored, with the index headers that Nomad's clients expect.
Status reply_unindexed(Call& call, std::string json);
types::Member member_view(const server::Server::Member& member);
// From the `now` and `no_shutdown_delay` parameters.
Result<model::Urgency> urgency_of(const Call& call);
// The allocation that a `client/` route names, as this agent's own node has it.
Result<const node::Alloc*> local_alloc(const Call& call);
// The task of local_alloc() that the `task` parameter names.
Result<const node::Task*> local_task(const Call& call);

// Fails if `create_index` is given and is not the record's. A change then cannot reach a later job
// or job set that has the same name as the one that the caller saw.
Status check_incarnation(const Call& call, const auto& record) {
  const auto seen = static_cast<model::Index>(TRY(call.number("create_index")));
  if (seen == 0 || record == nullptr || record->stamps.create_index == seen) return {};
  return fail(Error::Code::kConflict,
              "{} has been deleted and made anew since it was read, so nothing was changed",
              quote(call.subject()));
}

}  // namespace drover::api
