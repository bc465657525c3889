#pragma once

// What a server and a node tell each other. Each item states the full current state, never a delta,
// so repeating one is harmless.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/uuid.h"
#include "model/capacity.h"
#include "model/catalog.h"
#include "model/reason.h"
#include "model/stop.h"
#include "model/task_status.h"

namespace drover::model {

struct Spec {
  Uuid id;  // Not a serial: a server restored from a backup would use those again.
  std::shared_ptr<const Job> job;
};

// An earlier allocation of a slot, which may still have the slot's ephemeral disk.
struct Donor {
  Uuid alloc;
  Uuid node;  // Unset if the donor's node is down.
  bool operator==(const Donor&) const = default;
};

// Where a set's coordinator is.
struct Address {
  std::string address;  // Empty until it has been placed.
  std::vector<Port> ports;
  bool operator==(const Address&) const = default;
};

struct Assignment {
  Uuid id;
  Uuid spec;
  std::string group;
  int index = 0;
  Allotment allotment;
  // The allocations that this one preempted. It starts only after they have exited.
  std::vector<Uuid> after;
  std::optional<Urgency> stop;
  // A drain's limit on the whole stop. It is a duration because the two clocks may differ.
  std::optional<Duration> within{};
  // Newest first. The allocation takes over the disk of the first donor that has one.
  std::vector<Donor> donors{};
  Address coordinator{};
  // The number of the node's latest restart request that the server has granted.
  int restart_turn = 0;
  bool operator==(const Assignment&) const = default;
};

struct Orders {
  Index index = 0;
  std::vector<Spec> specs;  // Each one that `assignments` name.
  std::vector<Assignment> assignments;
  std::vector<Uuid> abandon;  // The server has given these up as lost: stop them.
  // The server has no record of these: stop them, and delete their files.
  std::vector<Uuid> forget;
  // The server has stored the end of these, so the node may collect them.
  std::vector<Uuid> recorded;
  std::vector<Uuid> hurry;  // Lost allocations that a user wants killed now.
  std::vector<std::shared_ptr<const Answer>> answers;
  // The server has stored the end of these, but a successor may still need their disks.
  std::vector<Uuid> kept{};
  bool has_more_pieces = false;  // The node applies the pieces together, once the last has arrived.
  // Set by a server that is held after a restore and has not yet decided what should run.
  bool is_only_answers = false;
  // If set, `peers` are all that there are. Otherwise they are those that have changed.
  std::optional<ClusterNetwork> cluster_network{};
  std::vector<Peer> peers{};
};

// The version of a node's last orders. A server uses it to detect that its store was rolled back.
struct OrdersVersion {
  Uuid era;                // Each restore begins a new era.
  std::uint64_t term = 0;  // Tells one start or takeover of a server from the next.
  Index index = 0;
};

// What a server tells a node that it lets in.
struct Welcome {
  Uuid cluster;
  Duration heartbeat_ttl{};
  bool has_acls = false;
  OrdersVersion orders_version{};
};

struct Report {
  Uuid id;
  std::vector<TaskStatus> tasks;
  std::optional<Outcome> outcome;  // Set once every process has exited.
  bool timed_out = false;          // It failed by `max_run_duration`.
  std::vector<Reason> waits{};
  Uuid spec{};  // The id of the Spec that the allocation runs.
  std::vector<Instance> services{};
  // A check that counts towards its health has failed, or has not yet passed.
  bool checks_fail = false;
  // What its templates read. The server sends the node every change to these.
  std::vector<Query> queries{};
  bool lacks_answers = false;
  // `namespace_`, `name`, `job` and `group` are sent only in a Hello, for a server that has no
  // record of the allocation.
  std::string namespace_{};
  std::string name{};
  int restart_asked = 0;  // The number of its open request to restart; 0 if none is open.
  bool is_restart_for_user = false;  // No changed template waits for that restart.
  std::string job{};
  std::string group{};
  Strings addresses{};  // Those that a CNI plugin has given it.

  // Whether it has neither ended nor begun to stop.
  [[nodiscard]] bool goes_on() const;
};

// "job.group[index]".
std::string alloc_name(std::string_view job, std::string_view group, int index);

}  // namespace drover::model
