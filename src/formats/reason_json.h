#pragma once

#include "base/json_writer.h"
#include "model/reason.h"

namespace drover::formats {

// As `why` and `lifecycle status` give it. Its times must be on the wall clock.
void write_reason(JsonWriter& out, const model::Reason& reason);

}  // namespace drover::formats
