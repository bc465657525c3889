#pragma once

// What the core asks of AWS and of the cluster, and their answers. Any call may be made twice.

#include <algorithm>
#include <variant>
#include <vector>

#include "core/hooks/notice.h"

namespace drover::hooks {

constexpr Duration kLongestHold = 48h;  // AWS's limit, whatever a hook's settings.

constexpr Duration kShortestHeartbeatTimeout = 30s;

// A hook's settings.
struct Terms {
  Duration heartbeat_timeout{};
  Duration global_timeout{};

  [[nodiscard]] Duration longest_hold() const {
    const Duration cap = std::min(kLongestHold, 100 * heartbeat_timeout);
    return global_timeout > 0s ? std::min(cap, global_timeout) : cap;
  }
  bool operator==(const Terms&) const = default;
};

// Each fails with kNotFound only when AWS says that the hook no longer holds the instance.
struct Heartbeat {
  Notice hook;
};
struct Complete {
  Notice hook;
  bool abandons = false;
};

struct ReadTerms {  // Gives Terms.
  Notice hook;
};

// The Auto Scaling state of an instance that went back to a warm pool.
enum class PoolState : std::uint8_t { kPooled, kInService, kGone };
struct ReadPoolState {};

// Moves the instance's node one step towards this state. The reply is a NodeStatus.
struct NodeRequest {
  bool cordons = false;
  bool drains = false;
  bool evicts = false;  // False during a pause.
  bool forces = false;  // Budgets no longer count, and graces are cut to `max_grace`.
  bool spares_system_jobs = true;
  bool excludes_from_balancers = false;
  // The instance's nodes must be looked up again, not taken from a cache.
  bool looks_afresh = false;
  Duration max_grace{};
  Instant first_attempt_at{};
  std::optional<Instant> empty_by{};
  std::string mark{};  // A message from which a handler with no disk can resume; empty to clear it.
  // After this long the instance will be given up, whatever still runs on it.
  std::optional<Duration> time_left{};
  // Undoes the cordon, the exclusion and the mark, and does nothing else.
  enum class Reopens : std::uint8_t { kNo, kIfMarked, kYes };
  Reopens reopens = Reopens::kNo;
};

// silence: a NodeStatus is always a definite answer. If the cluster cannot tell, the call fails.
struct NodeStatus {
  std::string node{};  // Empty if a complete list of nodes has none for the instance.
  bool is_down = false;
  int work = 0;  // What has yet to exit, apart from system jobs.
  int system_work = 0;
  bool is_overdue = false;  // All the remaining work is past the end of its grace period.
  std::string obstacle{};
};

struct RemoveNode {};

// An instance's place in a load balancer.
struct BalancerTarget {
  std::string balancer;  // A classic load balancer's name, or a target group's ARN.
  int port = 0;          // 0 for a classic load balancer.
  bool has_left = false;
};
using BalancerTargets = std::vector<BalancerTarget>;

// Removes the instance from every balancer that it has been in since `since`. The reply is
// Memberships. The call fails with kInvalid only if AWS has refused permanently.
struct Deregister {
  Instant since;
};

struct Call {
  std::uint64_t serial = 0;  // The serial of the termination's record.
  std::string instance;
  Instant asked_at{};
  std::variant<Heartbeat, Complete, ReadTerms, NodeRequest, RemoveNode, Deregister, ReadPoolState>
      what;
};

using Reply = std::variant<std::monostate, Terms, NodeStatus, BalancerTargets, PoolState>;

}  // namespace drover::hooks
