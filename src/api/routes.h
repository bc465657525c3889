#pragma once

#include <vector>

#include "api/call.h"

namespace drover::api {

enum class Verb : std::uint8_t { kRead, kWrite, kDelete };  // GET; PUT or POST; DELETE.

// Which agent answers.
enum class Target : std::uint8_t {
  kServer,
  kAgent,       // The one that is asked.
  kAllocsNode,  // The node of the allocation that `*` matches.
  kNamedNode,   // The one in `node_id` or the body's NodeID; by default, the agent's own.
};

struct Route {
  Verb verb;
  std::string_view pattern;  // One `*` matches any text, slashes too: a job's id may hold them.
  Status (*handler)(Call&);
  Target target = Target::kServer;
};
using Routes = std::vector<Route>;

Routes job_write_routes();
Routes launch_routes();
Routes job_read_routes();
Routes job_set_routes();
Routes record_routes();
Routes deployment_routes();
Routes service_routes();
Routes variable_routes();
Routes node_routes();
Routes scope_routes();
Routes event_routes();
Routes why_routes();
Routes disruption_routes();
Routes cluster_routes();
Routes agent_routes();
Routes client_routes();
Routes file_routes();
Routes usage_routes();
Routes exec_routes();
Routes snapshot_routes();

// Answers with the list of the jobs that `keep` accepts, of those that the request asks for.
Status list_jobs_where(Call& call, std::function<bool(const model::Job&)> keep);
Status list_nodes_where(Call& call, std::function<bool(const model::Node&)> keep);
// From the `now` and `no_shutdown_delay` parameters.
Result<model::Urgency> urgency_of(const Call& call);
// The allocation that a `client/` route names, as this agent's own node has it.
Result<const node::Alloc*> local_alloc(const Call& call);
// The one of its tasks that the `task` parameter names.
Result<const node::Task*> local_task(const Call& call);

}  // namespace drover::api
