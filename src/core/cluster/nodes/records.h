// The records of nodes and zones.
#pragma once
#include "core/cluster/access/records.h"
#include "core/cluster/kernel/record.h"
#include "model/node.h"
#include "model/termination_notice.h"

namespace drover::cluster {

struct NodeEvent {
  Instant time{};
  std::string message;

  bool operator==(const NodeEvent&) const = default;
};

struct DrainSpec {
  Duration deadline = 1h;  // As in Nomad's API: 0 for none, and below 0 to stop everything now.
  bool ignore_system_jobs = false;
  StringMap meta{};
  bool force = false;  // Everything is told to stop now, and a deadline still bounds the graces.
  bool is_nodes_own = false;  // For `drain_on_shutdown`.

  [[nodiscard]] bool is_forced() const { return force || deadline < 0s; }
};
DESCRIBE(DrainSpec, deadline, ignore_system_jobs, meta, force, is_nodes_own)

enum class DrainStatus : std::uint8_t { kDraining, kComplete, kCanceled };

struct Drain {
  DrainSpec spec;
  DrainStatus status = DrainStatus::kDraining;
  Instant started_at{};
  Instant updated_at{};
  std::optional<Instant> empty_by{};
  // All work except system jobs must have ended by this time.
  std::optional<Instant> system_from{};
  bool has_cordoned = false;  // The node was eligible before the drain.

  [[nodiscard]] bool spares(const Alloc& alloc) const {
    return alloc.slot.node && spec.ignore_system_jobs;
  }
  [[nodiscard]] std::optional<Instant> deadline_for(const Alloc& alloc) const {
    if (spares(alloc)) return std::nullopt;
    return alloc.slot.node ? empty_by : system_from;
  }
};

// A termination notice that a node reported, and what the server has done about it.
struct NodeTermination {
  model::TerminationNotice notice;
  Instant heard_at{};
  // These are undone if the notice is withdrawn, unless an operator has taken them over.
  bool has_cordoned = false;
  bool has_drained = false;
  // The operator's drain, as it would be without the notice.
  std::optional<Drain> operators_drain{};

  [[nodiscard]] bool is_certain() const {
    return notice.kind != model::TerminationNotice::Kind::kAdvice;
  }
  [[nodiscard]] std::optional<Instant> deadline() const {
    return is_certain() ? std::optional(heard_at + notice.time_left) : std::nullopt;
  }
};

struct NodeRecord {
  Serial serial = 0;
  Stamps stamps;
  model::Node node;
  std::string secret_digest;
  std::optional<Instant> down_since;
  bool eligible = true;
  bool purged = false;            // Hidden, and kept only for its allocations' sake.
  std::vector<NodeEvent> events;  // The latest few, oldest first.

  std::vector<model::Taint> taints;
  // Set while the node is down or unfit. It orders the node in its zone's eviction queue.
  std::optional<Instant> taint_due;
  std::optional<Instant> vacant_since;  // Since when the node has been down and empty.
  bool counts = true;                   // Whether the node counts towards its zone's health.
  std::optional<Drain> drain;           // The latest.
  Pins pins{};
  std::optional<NodeTermination> termination{};

  [[nodiscard]] bool is_draining() const {
    return drain && drain->status == DrainStatus::kDraining;
  }
  [[nodiscard]] bool is_drained_by_notice() const {
    return termination && termination->has_drained;
  }
  [[nodiscard]] bool is_unhealthy() const { return taint_due.has_value(); }
  [[nodiscard]] bool has_had_its_turn() const {
    return std::ranges::any_of(taints, &model::Taint::evicts_for_ill_health);
  }
  [[nodiscard]] bool awaits_taint() const {
    return is_unhealthy() && counts && !has_had_its_turn();
  }
  [[nodiscard]] bool takes_work() const { return eligible && !down_since && !purged; }
};

enum class ZoneState : std::uint8_t { kNormal, kPartialDisruption, kFullDisruption };

// The eviction rate limit of a zone that has, or recently had, unhealthy nodes.
struct Zone {
  Serial serial = 0;
  Stamps stamps;
  std::string name;
  ZoneState state = ZoneState::kNormal;
  double rate = 0;
  // When the last eviction was, or the brake was released. The next comes one interval later.
  Instant last_turn{};
};

inline Links links_of(const NodeRecord&) { return {Topic::kNodes}; }
inline Links links_of(const Zone&) { return {Topic::kNodes}; }

std::string_view name_of(ZoneState state);
std::string_view name_of(DrainStatus status);

}  // namespace drover::cluster
