#pragma once

#include <vector>

#include "api/call.h"

namespace drover::api {

enum class Verb : std::uint8_t { kRead, kWrite, kDelete };  // GET; PUT or POST; DELETE.

struct Route {
  Verb verb;
  std::string_view pattern;  // One `*` matches any text, slashes too: a job's id may hold them.
  Status (*handler)(Call&);
};
using Routes = std::vector<Route>;

Routes job_write_routes();
Routes job_read_routes();
Routes record_routes();
Routes agent_routes();
Routes client_routes();
Routes file_routes();

// From the `now` and `no_shutdown_delay` parameters.
Result<model::Urgency> urgency_of(const Call& call);
// The allocation that a `client/` route names, as this agent's own node has it.
Result<const node::Alloc*> local_alloc(const Call& call);

}  // namespace drover::api
