#pragma once

#include <memory>
#include <set>

#include "base/subnet.h"
#include "core/node/answers.h"
#include "core/node/credentials/calls.h"
#include "core/node/records.h"
#include "model/node.h"

namespace drover::node {

// One execution of a task. Each restart is a new one, so late news of an old one does no harm.
struct RunId {
  Uuid alloc;
  int run = 0;
  auto operator<=>(const RunId&) const = default;
};

// What the core asks of the machine, to be done once the changes that came with it are stored.

struct StartRun {  // Answer with RunStarted or StartFailed.
  RunId id;
  model::Assignment assignment;
  std::shared_ptr<const model::Job> job;
  std::shared_ptr<const model::Node> node;
  std::string task;
  bool has_run = false;  // The task has run before, so its templates have been written.
  // The grace period for processes that outlive a main process which exits by itself.
  Duration grace{};
  std::vector<Rendering>
      renderings{};  // Of its templates and credentials. Answer those with Rendered.
  std::vector<SetupStage> stages{};  // Make these first.
  Strings addresses{};               // Those of its allocation's own network.
  std::string vault_namespace{};

  [[nodiscard]] const model::Task& spec() const {
    return *job->find_group(assignment.group)->find_task(task);
  }
  // Where work on other nodes reaches it.
  [[nodiscard]] std::string reachable_address() const {
    return job->find_group(assignment.group)->network().mode == model::kClusterNetwork
               ? first_address(addresses)
               : node->address;
  }
};
struct CallOffStart {  // Answer with NeverLaunched, unless it is too late for that.
  RunId id;
};
// Adopts a run from before the agent's restart. Answer with whatever became of it.
struct AdoptRun {
  RunId id;
};
struct StopRun {  // Never delays a stop that is already due.
  RunId id;
  int signal;  // 0 leaves it to the driver.
  Timetable timetable;
};
// Schedules a stop that happens even with no agent. A later LimitRun or StopRun replaces it.
struct LimitRun {
  RunId id;
  int signal;
  std::optional<Timetable> timetable;  // Empty to lift the limit.
};
struct SignalRun {
  RunId id;
  int signal;
};
struct ReleaseRun {  // The run's end is stored, so the shell may delete its own record of the run.
  RunId id;
};
struct SetUp {  // Make these stages in order. Answer with StageMade for the last, or StartFailed.
  model::Assignment assignment;
  std::shared_ptr<const model::Job> job;
  std::shared_ptr<const model::Node> node;
  std::vector<SetupStage> stages;
};
struct CallOffSetUp {  // The answer to the SetUp still comes.
  Uuid alloc;
};
struct TearDown {  // Undo these stages in order. None of the allocation's processes is left.
  Uuid alloc;
  std::vector<SetupStage> stages;
};
struct AskAddresses {  // Answer with those that the run's driver has given it.
  RunId id;
};
struct FollowPeers {  // As in model::Orders.
  std::optional<model::ClusterNetwork> network;
  std::vector<model::Peer> peers;
};
struct Publish {  // Gives the latest answers to starts that wait for them, and to later starts.
  std::shared_ptr<const Answers> answers;
};
struct PublishCredentials {  // Likewise, for one task.
  Holder holder;
  std::shared_ptr<const Answers> answers{};  // Null once the task has ended.
};
struct Render {  // Answer with Rendered.
  StartRun run;
  std::set<std::size_t> due;  // The indexes of the renderings to make again.
  std::shared_ptr<const Answers> answers;
};
struct RunScript {  // Runs a change script beside the task. Answer as for a script check.
  StartRun run;
  model::ChangeScript script;
};

struct CheckTarget {
  model::Check check;
  std::string service;
  std::string task;  // The task that declares the service; empty if the group does.
  std::string host;  // The task that a script runs in.
  std::string address;
  int port = 0;
};
struct CheckId {
  Uuid alloc;
  std::string check;
  int epoch = 0;
  auto operator<=>(const CheckId&) const = default;
};
// Run these checks at their intervals, and stop the allocation's others. Answer with CheckResults.
struct RunChecks {
  struct Item {
    CheckId id;
    std::shared_ptr<const CheckTarget> probe;
    int host_run = 0;
    Duration first_after{};
  };

  model::Assignment assignment;
  std::shared_ptr<const model::Job> job;
  std::shared_ptr<const model::Node> node;
  std::vector<Item> checks{};
  Strings addresses{};
};

using Effect =
    std::variant<StartRun, CallOffStart, AdoptRun, StopRun, LimitRun, SignalRun, ReleaseRun, SetUp,
                 CallOffSetUp, TearDown, Publish, Render, RunScript, RunChecks, AskAddresses,
                 FollowPeers, PublishCredentials, AskIdentity, CallVault>;

struct CheckResult {
  CheckStatus status = CheckStatus::kCritical;
  std::string output{};
  int status_code = 0;  // HTTP's.
};
struct Rendered {
  struct Attempt {
    std::vector<model::Query> queries;
    std::string digest;  // Empty if the attempt produced no text.
    std::string trouble;
    std::string remedy;
    std::vector<model::Query> secret_queries{};
  };

  std::string task;
  std::uint64_t edition = 0;
  std::map<std::size_t, Attempt> attempts{};
  bool is_ready = true;  // Each template has a file.
  StringMap service_values{};
};

// What the machine says of a run. All but the first two mean that none of its processes is left.

// A progress event that stays in the task's history, and does not mean that the start waits.
constexpr std::string_view kDriverWarning = "Driver Warning";

struct StartProgress {
  std::string event;
  std::string message;
  bool operator==(const StartProgress&) const = default;
};
struct RunStarted {
  // What the shim of an adopted run knows of a stop. An unset time is Instant::max().
  struct Told {
    Instant kill_at;
    Instant signalled_at;
  };
  std::optional<Told> told{};
};
struct StartFailed {
  std::string event;  // Such as "Driver Failure".
  std::string reason;
  bool may_pass;  // Whether trying again could help.
};
struct RunExited {
  int exit_code;  // 128 plus the signal, if one ended it.
  int signal;
  Instant at;
  bool was_stopped = false;  // It had been sent its stop signal.
  bool out_of_memory = false;
};
struct RunLost {  // Its shim died, or the machine did, with no exit status.
  std::string reason;
};
struct NeverLaunched {};
using RunEvent =
    std::variant<StartProgress, RunStarted, StartFailed, RunExited, RunLost, NeverLaunched>;

struct StageMade {
  SetupStage stage;
  Strings addresses{};  // Those that a CNI plugin has given the allocation.
};
using SetupEvent = std::variant<StartProgress, StageMade, StartFailed>;

}  // namespace drover::node
