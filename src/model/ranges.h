#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace drover::model {

constexpr int kHighestPort = 65535;

// The numbers that a list such as "22,8000-8100" names, in order and once each. Empty if it is
// malformed, or goes outside `lowest` to `highest`.
std::optional<std::vector<int>> parse_ranges(std::string_view ranges, int lowest = 1,
                                             int highest = kHighestPort);

}  // namespace drover::model
