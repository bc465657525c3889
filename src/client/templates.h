#pragma once

#include "client/environment.h"

namespace drover::client {

// Writes the task's templates. Those with `env = true` also add to `environment`.
Status render_templates(const TaskFolder& folder, const model::Task& task, bool keep_existing,
                        Environment& environment);

}  // namespace drover::client
