#include "lang/gotemplate/functions.h"
#include "lang/gotemplate/times.h"

namespace drover::gotemplate {

namespace {

constexpr std::int64_t kBillion = 1'000'000'000;

// It wraps around outside the years 1678 to 2262, as in Go.
std::int64_t unix_in(std::int64_t per_second, const Time& time) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(time.seconds) * per_second) +
                                   (time.nanoseconds / (kBillion / per_second)));
}

Value month_of(const Time& time) {
  return Struct{.type = "time.Month",
                .text = format_time(time, "January"),
                .in_json = parse_integer<std::int64_t>(format_time(time, "1")).value_or(0)};
}

std::optional<Value> call_time(const Time& time, std::string_view method, Arguments args) {
  static const StringMap kNumbers{{"Year", "2006"}, {"Day", "2"},    {"YearDay", "002"},
                                  {"Hour", "15"},   {"Minute", "4"}, {"Second", "5"}};
  static const std::map<std::string, std::int64_t, std::less<>> kUnits{
      {"Unix", 1}, {"UnixMilli", 1'000}, {"UnixMicro", 1'000'000}, {"UnixNano", kBillion}};
  const auto order = [&] {
    const Time& other = native_of<Time>(exactly(1, args)[0], "a time");
    return std::pair(time.seconds, time.nanoseconds) <=>
           std::pair(other.seconds, other.nanoseconds);
  };
  if (const std::string* layout = lookup(kNumbers, method))
    return parse_integer<std::int64_t>(format_time(time, *layout)).value_or(0);
  if (const std::int64_t* unit = lookup(kUnits, method))
    return Value::of_int64(unix_in(*unit, time));
  if (method == "Format") return format_time(time, exactly(1, args)[0].string());
  if (method == "Month") return month_of(time);
  if (method == "Weekday") return format_time(time, "Monday");
  if (method == "Nanosecond") return std::int64_t{time.nanoseconds};
  if (method == "IsZero") return time.seconds == Time().seconds;
  if (method == "UTC") return value_of(Time{time.seconds, time.nanoseconds});
  if (method == "Time") return value_of(time);
  if (method == "Before") return std::is_lt(order());
  if (method == "After") return std::is_gt(order());
  if (method == "Equal") return std::is_eq(order());
  return std::nullopt;
}

std::optional<Value> call_duration(Duration span, std::string_view method, Arguments) {
  const std::chrono::duration<double> exact = span;
  if (method == "Hours") return exact / 1h;
  if (method == "Minutes") return exact / 1min;
  if (method == "Seconds") return exact / 1s;
  if (method == "Milliseconds") return Value::of_int64(span / 1ms);
  if (method == "Nanoseconds") return Value::of_int64(span.count());
  return std::nullopt;
}

}  // namespace

Time time_at(Instant instant) { return Time{0} + instant.time_since_epoch(); }

Time operator+(Time time, Duration span) {
  const std::int64_t nanoseconds = time.nanoseconds + (span.count() % kBillion) + kBillion;
  time.seconds += (span.count() / kBillion) + (nanoseconds / kBillion) - 1;
  time.nanoseconds = static_cast<int>(nanoseconds % kBillion);
  return time;
}

Value value_of(const Time& time) {
  return Struct{.type = "time.Time",
                .text = format_time(time, "2006-01-02 15:04:05.999999999 -0700 MST"),
                .in_json = format_time(time, "2006-01-02T15:04:05.999999999Z07:00"),
                .methods = std::bind_front(call_time, time),
                .native = time};
}

Value value_of(Duration span) {
  return Struct{.type = "time.Duration",
                .text = format_duration(span),
                .in_json = span.count(),
                .methods = std::bind_front(call_duration, span)};
}

}  // namespace drover::gotemplate
