#pragma once
#include "agent/client/setup/stages.h"

// `sticky` and `migrate`: alloc/data and each task's local/ pass from one allocation to the next.

namespace drover::client {

Strings lasting_paths(const model::Group& group);

// Takes over the disk of the first donor that has one. Blocks. A disk that cannot be obtained is
// reported through `input.progress`, and is not an error.
Status inherit_disk(const StageInput& input);

}  // namespace drover::client
