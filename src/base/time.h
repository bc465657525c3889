#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace drover {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::sys_time<Duration>;

// One moment on two clocks.
struct Now {
  Instant steady;  // For deadlines: no one can set it.
  Instant wall;    // For what people read.

  [[nodiscard]] Instant wall_at(Instant moment) const { return wall + (moment - steady); }
};

// Sets `moment` to the earlier of `moment` and `other`. An empty value means never.
constexpr void pull_forward(std::optional<Instant>& moment, std::optional<Instant> other) {
  if (other && (!moment || *other < *moment)) moment = other;
}

// Go's notation, as in "1h30m" and "1.5s".
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

// RFC 3339 in UTC, with as many fractional digits as the instant needs.
std::string format_instant(Instant instant);
// Clamped to the years 1970 to 2200, so that sums with it cannot overflow.
std::optional<Instant> parse_instant(std::string_view text);
// Parses a time in UTC with a strptime() format, and clamps it as above.
std::optional<Instant> parse_instant(std::string_view text, const std::string& format);

}  // namespace drover
