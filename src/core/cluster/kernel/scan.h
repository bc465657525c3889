#pragma once

#include <cstdint>
#include <iterator>

namespace drover::cluster {

enum class Direction : std::uint8_t { kForwards, kBackwards };

// Visits an ordered container from `from`, or from whatever would follow that, until told to stop.
void scan(const auto& rows, const auto& from, const auto& visit, Direction direction = {}) {
  if (direction == Direction::kForwards) {
    for (auto row = rows.lower_bound(from); row != rows.end() && visit(*row);) ++row;
  } else {
    for (auto row = rows.upper_bound(from); row != rows.begin() && visit(*std::prev(row));) --row;
  }
}

}  // namespace drover::cluster
