#pragma once

// What a server and a node tell each other. Each item states a whole truth, never a step, so
// repeating one is harmless.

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
  Uuid node;  // None if that is down.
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
  std::vector<Uuid> after;  // It starts only once these, which it preempted, have exited.
  std::optional<Urgency> stop;
  std::optional<Duration>
      within{};  // A drain bounds the whole stop. Not an instant, since clocks differ.
  std::vector<Donor> donors{};  // Newest first. It takes over the disk of the first that has one.
  Address coordinator{};
  int restart_turn = 0;  // The last request of its node's that has been granted.
  bool operator==(const Assignment&) const = default;
};

struct Orders {
  Index index = 0;
  std::vector<Spec> specs;  // Each one that `assignments` name.
  std::vector<Assignment> assignments;
  std::vector<Uuid> abandon;   // The server has given these up as lost: stop them.
  std::vector<Uuid> forget;    // It has no record of these: stop them, and delete their files.
  std::vector<Uuid> recorded;  // It has stored the end of these, so the node may collect them.
  std::vector<Uuid> hurry;     // Lost ones that a user wants killed now.
  std::vector<std::shared_ptr<const Answer>> answers;
  std::vector<Uuid>
      kept{};  // It has stored the end of these too, but their disks are still wanted.
  bool has_more_pieces = false;  // They are obeyed together, once the last has come.
  bool is_only_answers = false;  // From a server that is held, and has yet to say what should run.
};

// How new a node's last orders are. By this a server can tell that its store has gone back in time.
struct OrdersVersion {
  Uuid era;                // Each restore begins another.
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
  Uuid spec{};  // The one that it runs.
  std::vector<Instance> services{};
  bool checks_fail = false;      // One that counts for its health has failed, or has yet to pass.
  std::vector<Query> queries{};  // What its templates read. It is told of every change to these.
  bool lacks_answers = false;
  std::string namespace_{};  // These, and the last two, only in a Hello, for a server that does not
                             // know it.
  std::string name{};
  int restart_asked = 0;  // The number of its request for a turn to restart, while that is open.
  std::string job{};
  std::string group{};

  // Whether it has neither ended nor begun to stop.
  [[nodiscard]] bool goes_on() const;
};

// "job.group[index]".
std::string alloc_name(std::string_view job, std::string_view group, int index);

}  // namespace drover::model
