#pragma once

#include "api/call.h"

namespace drover::api {

// In its turn, has the call authorized, and answered by the agent that can.
void dispatch(const std::shared_ptr<Call>& call);

}  // namespace drover::api
