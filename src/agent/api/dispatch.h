#pragma once

#include "agent/api/call.h"

namespace drover::api {

// In its turn, has the call authorized, and answered by the agent that can.
void dispatch(const std::shared_ptr<Call>& call);

// For an agent that does not lead.
Result<net::Relay*> way_to_leader(const Agent& agent);

}  // namespace drover::api
