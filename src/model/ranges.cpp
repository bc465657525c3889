#include "model/ranges.h"

#include <algorithm>

#include "base/text.h"

namespace drover::model {

std::optional<std::vector<int>> parse_ranges(std::string_view ranges, int lowest, int highest) {
  std::vector<std::pair<int, int>> spans;
  for (const std::string& range : trim(ranges).empty() ? Strings{} : split(ranges, ",")) {
    const Strings ends = split(range, "-");
    const int first = parse_integer<int>(trim(ends.front())).value_or(-1);
    const int last = parse_integer<int>(trim(ends.back())).value_or(-1);
    if (ends.size() > 2 || first < lowest || last < first || last > highest) return std::nullopt;
    spans.emplace_back(first, last);
  }
  std::ranges::sort(spans);
  std::vector<int> numbers;
  for (const auto& [first, last] : spans) {
    for (int next = numbers.empty() ? first : std::max(first, numbers.back() + 1); next <= last;)
      numbers.push_back(next++);
  }
  return numbers;
}

}  // namespace drover::model
