#pragma once

#include "base/result.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {

struct Performance {
  std::optional<Violation> violation;
  std::string transcript;  // In the format of tests/scenarios/.
  std::uint64_t events = 0;
  Duration virtual_time{};
};

// Plays the script in a new world, and stops at the first violation.
Result<Performance> play(const Strings& script, Stage::Detail detail);

// Removes lines, and then words, for as long as `still_fails` accepts what is left.
Strings shrink(Strings script, const std::function<bool(const Strings&)>& still_fails);

}  // namespace drover::sim
