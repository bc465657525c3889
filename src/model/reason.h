#pragma once

#include <optional>

#include "base/text.h"
#include "base/time.h"

namespace drover::model {

// One thing that is being waited for. way-out: it has a limit, or a command that ends it, or both.
struct Reason {
  enum class Code : std::uint8_t {
    kNoCapacity,
    kConstraint,
    kStopping,
    kBackOff,
    kDependency,   // Waits for another task of the allocation, or another job of the set.
    kFailed,       // No more retries are allowed.
    kUnreachable,  // A node is out of touch, or down.
    kIneligible,
    kStarting,
    kScheduling,  // The server has yet to act.
    kTaint,
    kZoneHeld,
    kRateLimited,
    kTolerating,
    kBudget,
    kUnhealthy,  // A check must pass, or other replicas must become healthy first.
    kDraining,
    kAwaitsEnd,  // A drain leaves batch work to finish, and system jobs until last.
    kScheduled,  // A periodic job's next launch.
    kOverlap,
    kPromotion,
    kPaused,
    kTemplate,  // A template waits for a variable, or for a server's answer.
    kTtl,
    kSuspended,
    kGang,
    kRestored,     // The cluster is held after a restore.
    kTerminating,  // A node has received a termination notice.
    kUpgrade,      // The nodes that would suit are too old for one of the job's keys.
    kNetwork,      // Its network is being made, or no node can give it one.
    kVault,        // Vault does not answer, or refuses.
  };

  Code code = Code::kScheduling;
  std::string message;
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  std::string remedy{};

  bool operator==(const Reason&) const = default;
};

std::string_view name_of(Reason::Code code);
std::string shell_word(const std::string& text);
// A command line that is safe to paste, whatever the arguments hold.
std::string remedy(std::string_view command, const Strings& arguments,
                   std::string_view namespace_name = "default");

}  // namespace drover::model
