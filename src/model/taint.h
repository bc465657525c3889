#pragma once

#include <optional>
#include <span>

#include "base/describe.h"
#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::model {

constexpr std::string_view kNoSchedule = "NoSchedule";
constexpr std::string_view kPreferNoSchedule = "PreferNoSchedule";
constexpr std::string_view kNoExecute = "NoExecute";

// The keys are Kubernetes', so that its manifests carry over. The first four are the server's to
// set.
constexpr std::string_view kUnreachable = "node.kubernetes.io/unreachable";
constexpr std::string_view kNotReady = "node.kubernetes.io/not-ready";
constexpr std::string_view kMemoryPressure = "node.kubernetes.io/memory-pressure";
constexpr std::string_view kDiskPressure = "node.kubernetes.io/disk-pressure";
constexpr std::string_view kOutOfService = "node.kubernetes.io/out-of-service";

// The most taints on a node, and the most tolerations in a group.
constexpr std::size_t kMaxTaints = 100;

// A node has at most one for each key and effect.
struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  Instant time_added{};

  [[nodiscard]] bool is_automatic() const;
  [[nodiscard]] bool evicts() const { return effect == kNoExecute; }
  [[nodiscard]] bool evicts_for_ill_health() const { return evicts() && is_automatic(); }
  [[nodiscard]] std::string text() const;  // "key=value:Effect".
  auto operator<=>(const Taint&) const = default;
};
DESCRIBE(Taint, key, value, effect, time_added)

struct Toleration {
  std::string key;  // Empty for any.
  std::string operator_;
  std::string value;
  std::string effect;  // Empty for any.
  std::optional<Duration> duration;

  [[nodiscard]] bool matches(const Taint& taint) const;
  bool operator==(const Toleration&) const = default;
};
DESCRIBE(Toleration, key, operator_, value, effect, duration)

// When the taint stops being tolerated: at once if no toleration matches, and never if the result
// is empty. As in Kubernetes, the first match decides.
std::optional<Instant> tolerated_until(const Taint& taint, std::span<const Toleration> tolerations);

Result<Taint> parse_taint(std::string_view text);
// Validates a taint that an operator supplies.
Status check_taint(const Taint& taint);
Status check_taint_key(std::string_view key);
Status check_toleration(const Toleration& toleration);

}  // namespace drover::model
