#pragma once

#include "formats/schema.h"
#include "model/problem.h"

namespace drover::formats {

// All of Nomad's agent configuration, whether or not Drover has it. JSON keys are as in HCL.
const Schema& agent_schema();

// Reports the settings that Drover lacks so far, and returns those that mean nothing here.
Strings sort_out_settings(const Json& agent, const model::Place& place);

}  // namespace drover::formats
