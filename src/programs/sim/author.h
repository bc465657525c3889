#pragma once

#include "base/text.h"

namespace drover::sim {

// A script of random work and faults, which ends by healing them and winding everything down. Each
// seed also has its own configuration and its own choice of faults, since a fault that is always on
// can hide another. With `nodes` 0, the seed says how many.
Strings write_script(std::uint64_t seed, int nodes);
// A script for lifecycle hooks, which every tenth seed gets instead of write_script()'s.
Strings write_hook_script(std::uint64_t seed);

}  // namespace drover::sim
