#include "base/time.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <utility>

namespace drover {
namespace {

constexpr const char* kRfc3339 = "%Y-%m-%dT%H:%M:%E*S%Ez";
constexpr std::chrono::sys_days kFarFuture = 2200y / 1 / 1;
constexpr std::string_view kNumeral = "0123456789.";
constexpr std::array<std::pair<std::string_view, Duration>, 8> kUnits{{{"ns", 1ns},
                                                                       {"us", 1us},
                                                                       {"\u00b5s", 1us},
                                                                       {"\u03bcs", 1us},
                                                                       {"ms", 1ms},
                                                                       {"s", 1s},
                                                                       {"m", 1min},
                                                                       {"h", 1h}}};

std::string_view take(std::string_view& text, std::size_t length) {
  const std::string_view head = text.substr(0, length);
  text.remove_prefix(head.size());
  return head;
}

std::string decimal(std::uint64_t value, std::uint64_t unit) {
  std::string text = std::to_string(value / unit);
  if (value % unit == 0) return text;
  text += "." + std::to_string(unit + (value % unit)).substr(1);
  return text.erase(text.find_last_not_of('0') + 1);
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return 0ns;
  if (text.empty()) return std::nullopt;
  long double total = 0;  // Holds any 64-bit count exactly.
  while (!text.empty()) {
    const std::string numeral(take(text, text.find_first_not_of(kNumeral)));
    const std::string_view name = take(text, text.find_first_of(kNumeral));
    const auto* unit = std::ranges::find(kUnits, name, [](const auto& u) { return u.first; });
    char* end = nullptr;
    const long double amount = std::strtold(numeral.c_str(), &end);
    if (numeral.empty() || *end != '\0' || unit == kUnits.end()) return std::nullopt;
    total += std::round(amount * static_cast<long double>(unit->second.count()));
  }
  if (total > static_cast<long double>(std::numeric_limits<std::int64_t>::max())) return {};
  return Duration(static_cast<std::int64_t>(negative ? -total : total));
}

std::string format_duration(Duration duration) {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  constexpr std::uint64_t kMinute = 60 * kSecond;
  const auto bits = static_cast<std::uint64_t>(duration.count());
  const std::uint64_t nanos = duration < 0ns ? 0 - bits : bits;
  std::string text = duration < 0ns ? "-" : "";
  if (nanos == 0) return "0s";
  if (nanos < 1'000) return text + decimal(nanos, 1) + "ns";
  if (nanos < 1'000'000) return text + decimal(nanos, 1'000) + "\u00b5s";
  if (nanos < kSecond) return text + decimal(nanos, 1'000'000) + "ms";
  const std::uint64_t minutes = nanos / kMinute;
  if (minutes >= 60) text += fmt::format("{}h", minutes / 60);
  if (minutes > 0) text += fmt::format("{}m", minutes % 60);
  return text + decimal(nanos % kMinute, kSecond) + "s";
}

std::string format_instant(Instant instant) {
  return cctz::format("%Y-%m-%dT%H:%M:%E*SZ", instant, cctz::utc_time_zone());
}

std::optional<Instant> parse_instant(std::string_view text) {
  return parse_instant(text, kRfc3339);
}

std::optional<Instant> parse_instant(std::string_view text, const std::string& format) {
  const auto parse = [&, whole = std::string(text)](auto& into) {
    return cctz::parse(format, whole, cctz::utc_time_zone(), &into);
  };
  // Parse seconds first, since nanoseconds overflow for distant years.
  std::chrono::sys_seconds rough;
  if (!parse(rough)) return {};
  if (rough.time_since_epoch() < 0s) return Instant{};
  if (rough >= kFarFuture) return kFarFuture;
  Instant instant;
  return parse(instant) ? std::optional(instant) : std::nullopt;
}

}  // namespace drover
