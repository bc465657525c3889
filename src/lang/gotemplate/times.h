// Times as Go's templates have them.
#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

// Unlike an Instant, it reaches back to the year 1, which is Go's zero time.
struct Time {
  std::int64_t seconds = -62'135'596'800;  // Since 1970.
  int nanoseconds = 0;
  int offset = 0;  // Seconds east of UTC.
  std::string zone = "UTC";
};

constexpr std::string_view kRfc3339 = "2006-01-02T15:04:05Z07:00";

Time time_at(Instant instant);
Time operator+(Time time, Duration span);
// A layout shows how 2 January 2006, 15:04:05 at -0700 would be written.
std::string format_time(const Time& time, std::string_view layout);
// A text with no zone is in the machine's. Empty if it does not fit the layout.
std::optional<Time> parse_time(std::string_view text, std::string_view layout);

// Go's time.Time and time.Duration, with their common methods.
Value value_of(const Time& time);
Value value_of(Duration span);

}  // namespace drover::gotemplate
