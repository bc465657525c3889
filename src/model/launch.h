#pragma once

// The blocks of a job that runs nothing itself, and launches copies of itself.

#include <optional>

#include "base/describe.h"
#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::model {

constexpr std::size_t kMaxCrons = 100;
constexpr std::size_t kMaxPayload = 16U << 10U;

struct Periodic {
  std::string spec;
  Strings specs;
  std::string spec_type;
  bool enabled = false;
  bool prohibit_overlap = false;
  std::string time_zone;
  bool operator==(const Periodic&) const = default;
};
DESCRIBE(Periodic, spec, specs, spec_type, enabled, prohibit_overlap, time_zone)

struct Parameterized {
  std::string payload;  // "optional", "required" or "forbidden".
  Strings meta_required;
  Strings meta_optional;
  bool operator==(const Parameterized&) const = default;
};
DESCRIBE(Parameterized, payload, meta_required, meta_optional)

struct DispatchPayload {
  std::string file;  // Relative to the task's local/ folder.
  bool operator==(const DispatchPayload&) const = default;
};
DESCRIBE(DispatchPayload, file)

// The times of a schedule on either side of `now`.
struct LaunchTimes {
  std::optional<Instant> due;  // The latest that is after the cursor, and not after `now`.
  std::optional<Instant> next;
};
// The machine's zone database is read once for each name. Fails on a bad expression or zone.
Result<LaunchTimes> launch_times(const Periodic& periodic, Instant cursor, Instant now);

}  // namespace drover::model
