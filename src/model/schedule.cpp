#include "model/schedule.h"

#include <re2/re2.h>

#include "base/text.h"
#include "model/cron.h"

namespace drover::model {

Result<WindowState> state_of(const DailyWindow& window, Instant now) {
  static const RE2 kStart(R"(\s*(\S+\s+){4,5}\S+\s*)");
  static const RE2 kEnd(R"(\s*\d+\s+\d+\s*)");
  if (!RE2::FullMatch(window.start, kStart))
    return invalid(
        R"(start needs a minute, an hour, a day, a month and a weekday, as in "30 9 * * MON-FRI *")");
  if (!RE2::FullMatch(window.end, kEnd))
    return invalid(R"(end needs a minute and an hour, as in "0 16")");
  const Cron starts = TRY(Cron::parse(window.start));
  const Cron ends = TRY(Cron::parse(window.end + " * * *"));
  const bool is_local = window.timezone.empty() || window.timezone == "Local";
  const cctz::time_zone zone =
      is_local ? cctz::local_time_zone() : TRY(zone_named(window.timezone));

  // With a change of the clocks, the last end may be over a day ago.
  Instant last_end = now - 50h;
  std::optional<Instant> next_end = ends.first_after(last_end, zone);
  while (next_end && *next_end <= now)
    last_end = *std::exchange(next_end, ends.first_after(*next_end, zone));
  const std::optional<Instant> start = starts.first_after(last_end - 1s, zone);
  return start && *start <= now ? WindowState{true, next_end} : WindowState{false, start};
}

}  // namespace drover::model
