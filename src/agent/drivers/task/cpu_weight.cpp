#include "agent/drivers/task/cpu_weight.h"

#include <algorithm>
#include <cmath>

namespace drover::client {

namespace {

constexpr std::int64_t kFewestShares = 2;
constexpr std::int64_t kMostShares = 262'144;
constexpr std::int64_t kMostWeight = 10'000;

}  // namespace

std::int64_t weight_of(std::int64_t shares) {
  return 1 + ((shares - kFewestShares) * (kMostWeight - 1) / (kMostShares - kFewestShares));
}

// A parabola in the logarithms, through both ends and through the defaults, 1,024 and 100.
std::int64_t curved_weight_of(std::int64_t shares) {
  if (shares <= kFewestShares) return 1;
  if (shares >= kMostShares) return kMostWeight;
  const double level = std::log2(static_cast<double>(shares));
  return static_cast<std::int64_t>(
      std::ceil(std::pow(10, (level * (level + 125) / 612) - (7.0 / 34))));
}

std::int64_t shares_for_curve(std::int64_t shares) {
  std::int64_t low = kFewestShares;
  for (std::int64_t high = kMostShares; low < high;) {
    const std::int64_t middle = (low + high) / 2;
    if (curved_weight_of(middle) < weight_of(shares)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace drover::client
