#pragma once

#include "base/json.h"
#include "base/text.h"
#include "model/problem.h"

namespace drover::formats {

// Reads a client's `options`, which are the older way to set many things. Each gets its newer name,
// and those that a plugin has a key for move to `plugins`.
void read_client_options(Json& agent, JsonObject& plugins, const model::Place& place,
                         Strings& meaningless);

}  // namespace drover::formats
