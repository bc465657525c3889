#pragma once

#include <cstdint>

#include "base/time.h"

namespace drover::model {

using Index = std::uint64_t;   // Counts the server's changes.
using Serial = std::uint64_t;  // Names a stored record, and is never used again.

// When a record was made and last changed.
struct Stamps {
  Index create_index = 0;
  Index modify_index = 0;
  Instant create_time{};
  Instant modify_time{};
  bool operator==(const Stamps&) const = default;
};

}  // namespace drover::model
