#pragma once

#include "base/json.h"
#include "model/problem.h"

namespace drover::formats {

// A job in Nomad's JSON with its keys spelt as the schema has them, nulls and unknown keys
// dropped, and all defaults and inheritance applied. Values of the wrong type are reported to
// `place` and left out.
Json canonical_job(const Json& job, const model::Place& place);

// The step of a model::Problem's path for one block of a list.
struct Field;
std::string step_for(const Field& field, const Json& block, std::size_t index);

}  // namespace drover::formats
