#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"
#include "base/time.h"

namespace drover::hooks {

constexpr std::string_view kTerminating = "autoscaling:EC2_INSTANCE_TERMINATING";

// A notice that AWS is about to terminate an instance.
struct Notice {
  enum class Kind : std::uint8_t { kHook, kSpot, kRebalance };

  Kind kind = Kind::kHook;
  std::string instance;
  Instant time{};
  std::string group{};
  std::string hook{};
  // Empty if the hook was found by polling Auto Scaling, and not from a message.
  std::string token{};
  std::string request_id{};
  bool is_surely_ours = true;  // If false, the notice may be meant for another cluster's handler.
  // The instance goes to a warm pool, from which it may return to service.
  bool returns_to_pool = false;

  bool operator==(const Notice&) const = default;
};

// A message from the queue, in any of its envelopes. Empty for one that asks for nothing. Its time
// is on the steady clock, and never after `now`.
Result<std::optional<Notice>> read_message(std::string_view body, Now now);
// Formats a lifecycle hook's notice as Auto Scaling sends it.
std::string write_message(const Notice& notice);

}  // namespace drover::hooks
