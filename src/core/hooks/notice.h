#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"
#include "base/time.h"

namespace drover::hooks {

constexpr std::string_view kTerminating = "autoscaling:EC2_INSTANCE_TERMINATING";

// Word that AWS is about to take an instance away.
struct Notice {
  enum class Kind : std::uint8_t { kHook, kSpot, kRebalance };

  Kind kind = Kind::kHook;
  std::string instance;
  Instant time{};
  std::string group{};
  std::string hook{};
  std::string token{};  // Empty if Auto Scaling was asked, rather than heard from.
  std::string request_id{};
  bool is_surely_ours = true;    // Otherwise it may be for another cluster's handler.
  bool returns_to_pool = false;  // To a warm pool, from which it may come back into service.

  bool operator==(const Notice&) const = default;
};

// A message from the queue, in any of its envelopes. Empty for one that asks for nothing. Its time
// is on the steady clock, and never after `now`.
Result<std::optional<Notice>> read_message(std::string_view body, Now now);
// A hook's, as Auto Scaling sends it.
std::string write_message(const Notice& notice);

}  // namespace drover::hooks
