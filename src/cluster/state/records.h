#pragma once

// All that a server stores. A record never changes: a change puts a new one in its place.

#include <map>
#include <memory>
#include <variant>

#include "model/alloc.h"
#include "model/node.h"

namespace drover::cluster {

using model::Alloc;
using model::Index;
using model::Serial;
using model::Stamps;

// One incarnation of a job. After a purge, the same name makes a new one.
struct JobRecord {
  static constexpr std::string_view kTag = "job";
  Serial serial = 0;
  Stamps stamps;
  model::JobKey key;
  Serial version = 0;
  model::Urgency urgency = model::Urgency::kGraceful;  // Of its stop, if it is stopped.
  bool purged = false;  // Hidden, and kept only for its allocations' sake.
};
DESCRIBE(JobRecord, serial, stamps, key, version, urgency, purged)

// The file that a job version came from.
struct Submission {
  std::string source;
  std::string format;
  StringMap variable_flags;
  std::string variables;
};
DESCRIBE(Submission, source, format, variable_flags, variables)

struct JobVersion {
  static constexpr std::string_view kTag = "version";
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  std::uint64_t number = 0;
  model::Job spec;
  std::optional<Submission> submission;
};
DESCRIBE(JobVersion, serial, stamps, id, job, number, spec, submission)

// A slot whose allocation ended by itself. It outlives that allocation, so that collection cannot
// make finished work run again.
struct Slot {
  static constexpr std::string_view kTag = "slot";
  Serial serial = 0;
  Stamps stamps;
  Serial job = 0;
  std::string group;
  int index = 0;
  bool succeeded = false;
};
DESCRIBE(Slot, serial, stamps, job, group, index, succeeded)

using Counts = std::map<std::string, int, std::less<>>;

// Why some of a group's allocations have no node.
struct PlacementFailure {
  std::string group;
  int unplaced = 0;
  int nodes_in_pool = 0;
  Counts available;  // By datacenter.
  Counts filtered;   // By the rule that they broke.
  Counts exhausted;  // By what they lacked.
  bool operator==(const PlacementFailure&) const = default;
};
DESCRIBE(PlacementFailure, group, unplaced, nodes_in_pool, available, filtered, exhausted)

enum class EvalStatus : std::uint8_t { kPending, kBlocked, kComplete, kCanceled };
DESCRIBE_ENUM(EvalStatus, kPending, kBlocked, kComplete, kCanceled)

// The record of a scheduling pass. No work depends on one.
struct Eval {
  static constexpr std::string_view kTag = "eval";
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  Index job_modify_index = 0;
  std::string triggered_by;
  EvalStatus status = EvalStatus::kPending;
  Uuid previous;
  Uuid blocked;
  std::vector<PlacementFailure> failures;
};
DESCRIBE(Eval, serial, stamps, id, job, job_modify_index, triggered_by, status, previous, blocked,
         failures)

struct NodeRecord {
  static constexpr std::string_view kTag = "node";
  Serial serial = 0;
  Stamps stamps;
  model::Node node;
};
DESCRIBE(NodeRecord, serial, stamps, node)

template <class T>
using Ref = std::shared_ptr<const T>;
template <class T>
using Refs = std::vector<Ref<T>>;

using Record = std::variant<Ref<JobRecord>, Ref<JobVersion>, Ref<Slot>, Ref<Eval>, Ref<Alloc>,
                            Ref<NodeRecord>>;

struct Counters {
  Index index = 1;
  Serial last_serial = 0;
};
DESCRIBE(Counters, index, last_serial)

// The latest form of each record that changed; empty for one that was deleted.
using Changes = std::map<Serial, std::optional<Record>>;

}  // namespace drover::cluster
