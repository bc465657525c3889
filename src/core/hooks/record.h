#pragma once

// What is stored of one instance's termination.

#include "core/hooks/calls.h"

namespace drover::hooks {

enum class Step : std::uint8_t {
  kFinding,
  kQueued,
  kDraining,
  kPausing,
  kForcing,
  kDeregistering,
  kConfirming,
  kCompleting,
  kRemoving,
  kDone,
  // For an instance that returns to a warm pool, these come between kCompleting and kDone.
  kPooled,
  kReopening,
};
std::string_view name_of(Step step);

// Why heartbeats have stopped for good.
enum class Release : std::uint8_t { kNone, kTimeToProcess, kApiWait };

enum class Ending : std::uint8_t { kNone, kContinue, kAbandon, kElsewhere };
std::string_view name_of(Ending ending);

// One hook's hold on the instance. A group may have several.
struct Hold {
  Notice notice;
  std::optional<Terms> terms{};
  std::optional<Instant> beat_at{};  // The send time of the last heartbeat that AWS accepted.
  Ending ending = Ending::kNone;

  [[nodiscard]] bool is_open() const { return ending == Ending::kNone; }
  bool operator==(const Hold&) const = default;
};

struct Record {
  std::uint64_t serial = 0;
  std::string instance;
  Instant began{};
  std::vector<Hold> holds{};
  std::optional<Instant> spot_warned_at{};

  Step step = Step::kFinding;
  std::string node{};  // Empty until the instance's node has been found.
  std::int64_t attempt = 0;
  Instant first_attempt_at{};
  bool drain_failed = false;
  bool deregistration_failed = false;
  bool is_deregistered = false;
  Release release = Release::kNone;
  std::optional<Instant> let_go_at{};  // When the instance was released to AWS.

  // silence: these three advance only between good answers from the cluster.
  Duration spent_in_step{};
  Duration spent{};
  // The time for which every answer has said that the node is down.
  std::optional<Duration> spent_down{};
  std::optional<Instant> heard_at{};
  std::optional<Instant> outage_since{};
  bool returns_to_pool = false;  // As the instance's latest hook says.

  [[nodiscard]] bool is_held() const { return std::ranges::any_of(holds, &Hold::is_open); }
  [[nodiscard]] bool is_advice() const { return holds.empty() && !spot_warned_at; }
  [[nodiscard]] bool has_turn() const { return step >= Step::kDraining && step <= Step::kForcing; }
  [[nodiscard]] std::string_view kind() const;
  // When AWS takes the instance, whatever we do.
  [[nodiscard]] std::optional<Instant> deadline() const;
  bool operator==(const Record&) const = default;
};

constexpr Duration kSpotWarning = 2min;

}  // namespace drover::hooks
