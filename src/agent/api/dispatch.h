#pragma once

#include "agent/api/call.h"

namespace drover::api {

// Queues the call, then has it authorized and answered by the agent that can answer it.
void dispatch(const std::shared_ptr<Call>& call);

// The relay over which an agent that is not the leader forwards requests towards it.
Result<net::Relay*> way_to_leader(const Agent& agent);

}  // namespace drover::api
