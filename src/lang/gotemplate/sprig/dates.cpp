#include <algorithm>

#include "lang/gotemplate/sprig/sprig.h"
#include "lang/gotemplate/times.h"

namespace drover::gotemplate {

namespace {

constexpr std::int64_t kMostSeconds = Duration::max() / 1s;

Duration of_seconds(std::int64_t seconds) {
  return std::clamp(seconds, -kMostSeconds, kMostSeconds) * 1s;
}

// Sprig takes an int64 as a number here, and a plain int as nothing.
std::int64_t only_int64(const Value& value) {
  return value.type_name() == "int64" ? value.integer() : 0;
}

Duration since(const Value& value, const Context& context) {
  const Time now = time_at(context.inputs().now + 500ms);
  if (value.kind() == Kind::kInt)
    return of_seconds(now.seconds - (of_seconds(value.integer()) / 1s));
  return value.type_name() == "time.Time"
             ? of_seconds(now.seconds - native_of<Time>(value, "a time").seconds)
             : 0s;
}

Value duration_of_seconds(Arguments args) {
  return format_duration(of_seconds(args[0].kind() == Kind::kString
                                        ? parse_integer<std::int64_t>(args[0].string()).value_or(0)
                                        : only_int64(args[0])));
}

Value in_largest_unit(Arguments args, Context& context) {
  Duration span(only_int64(args[0]));
  if (args[0].kind() == Kind::kString) span = parse_duration(args[0].string()).value_or(0s);
  if (args[0].kind() == Kind::kStruct) span = since(args[0], context);
  span = std::chrono::abs(std::max(span, -Duration::max()));
  for (const auto& [unit, name] : {std::pair<Duration, const char*>(365 * 24h, "y"),
                                   {30 * 24h, "mo"},
                                   {24h, "d"},
                                   {1h, "h"},
                                   {1min, "m"},
                                   {1s, "s"}}) {
    if (span > unit) return fmt::format("{}{}", span / unit, name);
  }
  return std::string("0s");
}

template <bool MustFit>
Value to_date(Arguments args) {
  const std::optional<Time> time = parse_time(args[1].string(), args[0].string());
  if (!time && MustFit)
    throw Mistake(
        fmt::format("cannot parse {} as {}", quote(args[1].string()), quote(args[0].string())));
  return value_of(time.value_or(Time()));
}

Value shifted(Arguments args) {
  const std::optional<Duration> span = parse_duration(args[0].string());
  if (!span) throw Mistake("invalid duration " + quote(args[0].string()));
  return value_of(native_of<Time>(args[1], "a time") + *span);
}

}  // namespace

Functions sprig_time_functions() {
  return {{"duration", {1, 1, duration_of_seconds}},
          {"durationRound", ever_changing({1, 1, in_largest_unit})},
          {"ago", ever_changing({1, 1,
                                 [](Arguments a, Context& c) -> Value {
                                   return format_duration(since(a[0], c));
                                 }})},
          {"toDate", {2, 2, to_date<false>}},
          {"mustToDate", {2, 2, to_date<true>}},
          {"mustDateModify", {2, 2, shifted}},
          {"must_date_modify", {2, 2, shifted}},
          {"unixEpoch", {1, 1, [](Arguments a) -> Value {
                           return std::to_string(native_of<Time>(a[0], "a time").seconds);
                         }}}};
}

}  // namespace drover::gotemplate
