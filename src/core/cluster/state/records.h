#pragma once

// All that a server stores. A record never changes: a change puts a new one in its place.

#include <algorithm>
#include <map>
#include <memory>
#include <variant>

#include "base/describe.h"
#include "core/cluster/state/access.h"
#include "core/cluster/state/deployment.h"
#include "core/cluster/state/job_set.h"
#include "model/node.h"
#include "model/settings.h"
#include "model/termination_notice.h"

namespace drover::cluster {

using model::Alloc;
using model::Index;
using model::Serial;
using model::SlotKey;
using model::Stamps;
using Code = model::Reason::Code;

// A request to scale a group. One with no count only leaves a note, as an autoscaler does.
struct ScaleEvent {
  std::string group;
  Instant time{};
  int previous_count = 0;
  std::optional<int> count;
  std::string message;
  bool error = false;
  RawJson meta;
  Uuid eval;
};

// One incarnation of a job. After a purge, the same name makes a new one.
struct JobRecord {
  Serial serial = 0;
  Stamps stamps;
  model::JobKey key;
  bool is_system = false;
  Serial version = 0;
  Serial run_since = 0;                                // The first version after its last stop.
  model::Urgency urgency = model::Urgency::kGraceful;  // Of its stop, if it is stopped.
  bool purged = false;                   // Hidden, and kept only for its allocations' sake.
  std::vector<ScaleEvent> scale_events;  // The latest few, oldest first.
  Instant launched_until{};  // launch-once: its schedule is settled up to here. It only advances.
  std::vector<Serial> stable{};  // The versions that have been deployed in health, oldest first.
  model::Cause stop_cause = model::Cause::kJobStop;
  Serial set = 0;  // The job set whose child it is, if any.
  Part part{};
};

// The file that a job version came from.
struct Submission {
  std::string source;
  std::string format;
  StringMap variable_flags;
  std::string variables;
};

// The groups that the children of one launcher or job set have in common, stored once.
struct SharedGroups {
  Serial serial = 0;
  Stamps stamps;
  SharedList<model::Group> groups;
};

struct JobVersion {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  std::uint64_t number = 0;
  model::Job spec;
  std::optional<Submission> submission;
  Serial shared_groups = 0;  // If set, its row leaves the groups to that record.
};

enum class Standing : std::uint8_t {
  kSucceeded,
  kFailed,    // For good: its `reschedule` policy allows no more.
  kRetrying,  // It may be filled from the time of its last retry.
};

// A slot whose allocation ended by itself. It outlives that allocation, so that collection can
// neither make finished work run again nor reset a back-off.
struct Slot {
  Serial serial = 0;
  Stamps stamps;
  SlotKey key;
  Standing standing = Standing::kSucceeded;
  std::vector<model::Retry> retries;  // Oldest first.
  int failures = 0;                   // Of its pods, towards `backoffLimitPerIndex`.
};

using Counts = std::map<std::string, int, std::less<>>;

struct Rejection {
  Uuid node_id;
  std::string node_name;
  std::string node_class;
  std::string reason;
  bool operator==(const Rejection&) const = default;
};

// Why some of a group's allocations have no node.
struct PlacementFailure {
  std::string group;
  int unplaced = 0;
  int nodes_in_pool = 0;
  Counts available;  // By datacenter.
  Counts filtered;   // By the rule that they broke.
  Counts exhausted;  // By what they lacked.
  Counts classes_filtered;
  Counts classes_exhausted;
  std::vector<Rejection> nodes;  // The nearest misses first.
  bool operator==(const PlacementFailure&) const = default;
};

enum class EvalStatus : std::uint8_t { kPending, kDelayed, kBlocked, kComplete, kCanceled };

// The record of a scheduling pass. No work depends on one.
struct Eval {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  Index job_modify_index = 0;
  std::string triggered_by;
  EvalStatus status = EvalStatus::kPending;
  std::optional<Instant> wait_until;
  Uuid previous;
  Uuid blocked;
  std::vector<PlacementFailure> failures;
  Uuid deployment{};  // For whoever follows it to follow next.

  [[nodiscard]] bool is_open() const { return status < EvalStatus::kComplete; }
};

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
  std::optional<Instant> system_from{};  // All other work must have ended by then.
  bool has_cordoned = false;             // The node was eligible before it.

  [[nodiscard]] bool spares(const Alloc& alloc) const {
    return alloc.slot.node && spec.ignore_system_jobs;
  }
  [[nodiscard]] std::optional<Instant> deadline_for(const Alloc& alloc) const {
    if (spares(alloc)) return std::nullopt;
    return alloc.slot.node ? empty_by : system_from;
  }
};

// A node's own word that its machine is ending, and what has been done about that.
struct NodeTermination {
  model::TerminationNotice notice;
  Instant heard_at{};
  // These are undone if the notice is withdrawn, unless an operator has taken them over.
  bool has_cordoned = false;
  bool has_drained = false;
  std::optional<Drain> operators_drain{};  // As it would be without the notice.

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
  std::optional<Instant>
      taint_due;  // Set while it is down or unfit: its place in its zone's queue.
  std::optional<Instant> vacant_since;  // Down, and with nothing on it.
  bool counts = true;                   // Towards its zone's health.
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

// The brake of a zone that has unhealthy nodes, or lately had.
struct Zone {
  Serial serial = 0;
  Stamps stamps;
  std::string name;
  ZoneState state = ZoneState::kNormal;
  double rate = 0;
  Instant last_turn{};  // The next comes one interval later.
};

enum class ScopeKind : std::uint8_t { kNamespace, kNodePool };

// A namespace or a node pool.
struct Scope {
  Serial serial = 0;
  Stamps stamps;
  ScopeKind kind = ScopeKind::kNamespace;
  std::string name;
  std::string description;
  StringMap meta;
};

struct SealedVariable {
  Serial serial = 0;
  Stamps stamps;
  std::string namespace_;
  std::string path;
  std::string items;
};

// There is at most one.
struct Settings {
  Serial serial = 0;
  Stamps stamps;
  model::SchedulerConfig scheduler;
};

enum class RestoreStatus : std::uint8_t {
  kHeld,       // Nothing is decided, and no node is given orders.
  kResumed,    // It would change nothing, as far as the nodes that had reported could tell.
  kConfirmed,  // An operator has accepted whatever it stops, starts or brings back.
};

// What the state was just before a restore, as far as going back matters. A modify index is never
// used twice, so it tells whether a record has changed since the snapshot.
struct Outgoing {
  std::map<std::string, Index, std::less<>> tokens;     // By accessor.
  std::map<std::string, Index, std::less<>> variables;  // By "NAMESPACE/PATH".
  std::map<std::string, Policy, std::less<>> policies;
  Strings jobs;  // Those that were not stopped, as "NAMESPACE/ID", sorted.
};

// The last time that the state went back to an earlier one. There is at most one.
struct Restoration {
  Serial serial = 0;
  Stamps stamps;
  Uuid era;
  RestoreStatus status = RestoreStatus::kHeld;
  std::optional<Instant> saved_at;     // The snapshot's. None if the store itself was put back.
  std::vector<Uuid> earlier_eras{};    // All that are known to have been given up.
  std::optional<Outgoing> outgoing{};  // Only during the hold, and if it was this cluster's.
};

// An allocation that a node runs and a restored state lacks. It is in the catalog during the hold.
struct ReportedAlloc {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Uuid node;
  std::string node_name;
  std::string datacenter;
  model::JobKey job;
  std::string group;
  std::vector<model::Instance> services{};
};

template <class T>
using Ref = std::shared_ptr<const T>;
template <class T>
using Refs = std::vector<Ref<T>>;

using Record = std::variant<Ref<JobRecord>, Ref<JobVersion>, Ref<Slot>, Ref<Eval>, Ref<Alloc>,
                            Ref<NodeRecord>, Ref<Scope>, Ref<Settings>, Ref<Zone>, Ref<Deployment>,
                            Ref<SealedVariable>, Ref<SetRecord>, Ref<Policy>, Ref<Token>,
                            Ref<Restoration>, Ref<SharedGroups>, Ref<ReportedAlloc>>;

inline Serial serial_of(const Record& record) {
  return std::visit([](const auto& held) { return held->serial; }, record);
}

struct Counters {
  Index index = 1;
  Serial last_serial = 0;
  Uuid cluster;  // Chosen when the store is new.
  std::string key_fingerprint{};
  Index bootstrapped_at = 0;  // The first management token's index, even once that is deleted.
};

// One side of a change, if it is a T.
template <class T>
Ref<T> as(const std::optional<Record>& side) {
  const auto* record = side ? std::get_if<Ref<T>>(&*side) : nullptr;
  return record == nullptr ? nullptr : *record;
}

// What became of one record over some steps. A side is empty where it did not exist.
struct Change {
  std::optional<Record> before;
  std::optional<Record> after;
};
using Changes = std::map<Serial, Change>;

}  // namespace drover::cluster
