#pragma once

#include <optional>
#include <string>

#include "base/describe.h"
#include "base/result.h"
#include "base/time.h"

namespace drover::model {

// The times of day at which a task runs.
struct DailyWindow {
  std::string start;  // A cron expression without seconds.
  std::string end;    // A minute and an hour.
  std::string timezone;

  bool operator==(const DailyWindow&) const = default;
};
DESCRIBE(DailyWindow, start, end, timezone)

struct Schedule {
  std::optional<DailyWindow> cron;

  bool operator==(const Schedule&) const = default;
};
DESCRIBE(Schedule, cron)

struct WindowState {
  bool is_open = false;
  std::optional<Instant> until;  // Empty if it never opens again.
};

// A window is open from a start until the next end, which may be on the next day.
Result<WindowState> state_of(const DailyWindow& window, Instant now);

}  // namespace drover::model
