#pragma once

#include "programs/sim/archive.h"
#include "programs/sim/node_agent.h"
#include "programs/sim/servers.h"
#include "programs/sim/vault.h"
#include "programs/sim/witness/arithmetic.h"

namespace drover::sim {

enum class Guarantee : std::uint8_t {
  kOneStop,
  kOrder,
  kExitReleases,
  kNoLeftovers,
  kSilence,
  kWayOut,
  kFromState,
  kOutcome,
  kOneHolder,
  kBrake,
  kBudget,
  kLaunchOnce,
  kContained,
  kKeepsData,
  kConvergence,  // With no more faults, what should run comes to run.
};
std::string_view name_of(Guarantee guarantee);

// For the margins between a stop's stages, and for commits.
constexpr Duration kSlack = 5s;

struct Violation {
  Guarantee guarantee;
  std::string what;
};

using Nodes = std::map<std::string, NodeAgent, std::less<>>;

// Checks the guarantees against what really happened in a world: which processes exist, which
// signals came when, what is on each disk, and what users asked for.
class Witness final : public Observer {
 public:
  Witness(Stage& stage, const Servers& servers, const Nodes& nodes, const Vault& vault)
      : stage_(stage), servers_(servers), nodes_(nodes), vault_(vault) {}

  [[nodiscard]] const std::optional<Violation>& violation() const {
    return violation_;
  }  // The first.
  [[nodiscard]] const Archive& archive() const { return archive_; }

  // What users have asked for, which excuses what would otherwise be a violation.
  struct JobHistory {
    Instant last_request{};
    bool hurried = false;
    bool had_time_limit = false;
    bool may_stop_alone = false;
    bool may_overlap = false;
    bool may_restart_by_check = false;
    std::set<std::string> forced{};  // Children, by id.
    std::set<std::string> launched{};
  };
  struct AllocHistory {
    bool stop_asked = false;
    bool restart_asked = false;
    bool hurried = false;
    // Only the witness sets the members below.
    cluster::Ref<model::Alloc> stored{};  // Its last state, even once collected.
    Instant placed_at{};
    bool has_yielded = false;
    bool is_part_of_update = false;  // As a canary, or as the one that a surge is to replace.
    bool is_seen_leaving = false;
    std::optional<Instant> lost_at{};
    std::optional<Instant> must_stop_from{};
    Instant stop_ordered_at{};
    // The earliest deadline that the allocation's node has stored.
    std::optional<Instant> deadline{};
    Instant deadline_set_at{};  // When a drain's deadline last moved on its node.
    std::optional<Instant> first_start{};
    std::map<std::string, Instant> ended_unasked{};  // By task, the last time.
    std::set<std::string> finished{};                // The tasks that exited 0 unasked.
    StringMap boots{};  // By task, the boot of the machine in which it last started.
    int restart_turn = 0;
    bool took_turn_serving = false;
    bool was_canary = false;
  };
  struct NodeHistory {
    bool purge_asked = false;
    bool wiped = false;
    // When an operator or the cloud last asked for a deadline.
    std::optional<Instant> deadline_asked_at{};
    std::optional<std::string> warned_in{};  // The last boot in which its machine was about to end.
    Instant last_heard{};
    std::optional<Instant> last_seen_down{};
    bool is_down = false;
    bool is_tainted = false;
    bool is_draining = false;
    std::map<Uuid, node::Alloc> stored{};
  };
  JobHistory& job(const std::string& id) { return jobs_[id]; }
  AllocHistory& alloc(Uuid id) { return allocs_[id]; }
  NodeHistory& node(const std::string& name) { return node_histories_[name]; }

  // witness.cpp
  void note_wipe(const std::string& name);
  void after_step();
  void report(const std::optional<Violation>& violation);

  // deployments.cpp
  // Right after a user's request, which may have made a version.
  void note_request(const cluster::State& state, const model::JobKey& key);

  // job_sets.cpp
  void note_deletion(const cluster::SetRecord& set, bool is_hurried);

  // locks.cpp
  // The server has just let its holder take, renew or release the lock.
  void note_lock(const cluster::SealedVariable& locked, bool is_released);

  // indexes.cpp
  void check_indexes();
  void check_explanations();

  // settled.cpp
  // What is still wrong in a world that should have come to rest; empty if nothing.
  [[nodiscard]] std::optional<Violation> unsettled() const;
  [[nodiscard]] std::optional<Violation> leftover() const;

  // server.cpp
  void server_loaded(const cluster::Cluster& cluster) override;
  void server_stepped(const cluster::Cluster& cluster) override;
  void server_thawed(Duration frozen_for) override;
  void server_spoke(const std::string& server, bool is_current) override;
  void server_heard(const std::string& name) override { node(name).last_heard = stage_.now(); }
  void message_sent(std::size_t size) override;
  void server_decided(const cluster::Changes& changes) override;
  void server_stored(const cluster::Counters& counters, const cluster::Changes& changes) override;
  void server_acknowledged(model::Index index) override;

  // disks.cpp
  void files_deleted(const NodeAgent& agent, Uuid id) override;

  // restores.cpp
  void server_restored(const cluster::State& state) override;
  void note_confirmation();
  [[nodiscard]] bool awaits_confirmation() const;

  // stages.cpp
  void stage_changes(const NodeAgent& agent, Uuid id, node::SetupStage stage,
                     bool is_made) override;

  // credentials.cpp
  void vault_logs_in(const std::string& identity);
  void vault_revokes(const std::string& token);

  // terminations.cpp
  void machine_warned(const NodeAgent& agent) override;
  void machine_ends(const NodeAgent& agent, std::optional<Instant> warned_at) override;

  // processes.cpp
  void node_stored(const NodeAgent& agent, const durable::Batch& batch) override;
  void process_did(const NodeAgent& agent, const Process& process,
                   Machine::Happening happening) override;

 private:
  [[nodiscard]] const ServerAgent& leader() const { return servers_.current(); }
  // How long a decision can wait in the server before the witness learns of it, if its disk is slow
  // and it is frozen.
  static constexpr Duration kLongestCommit = 2min;

  template <class... Args>
  void require(bool holds, Guarantee guarantee, fmt::format_string<Args...> format,
               Args&&... args) {
    if (!holds) report(Violation{guarantee, fmt::format(format, std::forward<Args>(args)...)});
  }
  [[nodiscard]] std::string label(const model::Alloc& alloc) const;
  [[nodiscard]] const NodeAgent& agent_of(Uuid node) const;
  [[nodiscard]] std::vector<const Process*> live_processes(const model::Alloc& alloc) const;
  // The process's group in each job version that its node may be acting on.
  [[nodiscard]] std::vector<const model::Group*> groups_of(const Process& process) const;
  void check_deadlines();
  void check_deadlines_of(const NodeAgent& agent, const Process& process);
  void check_servers_deadlines();

  // server.cpp
  void narrate(const cluster::Change& change);
  void judge_alloc(const cluster::Ref<model::Alloc>& before,
                   const cluster::Ref<model::Alloc>& after);

  void judge_placement(const model::Alloc& placed);
  void judge_stop(const model::Alloc& stopped, const model::Stop& stop);
  void judge_stop_deadline(const model::Alloc& stopped, const model::Stop& stop);
  void judge_end(const model::Alloc& ended, const model::Ended& end);
  void judge_change(const model::Alloc& before, const model::Alloc& after);
  void judge_version(const cluster::JobVersion& version);

  // job_sets.cpp
  void judge_sets(const cluster::Changes& changes);
  void judge_set(const cluster::SetRecord* before, const cluster::SetRecord& after);
  void judge_removal(const model::Alloc& removed);
  void judge_member(const model::Alloc& placed);
  void judge_gang(const model::Alloc& placed);
  void judge_attempts(const Process& process);
  [[nodiscard]] bool has_set_reason(const model::Alloc& stopped, model::Cause cause) const;
  void check_verdicts();
  [[nodiscard]] bool may_wait_in_set(const cluster::JobRecord& record) const;
  [[nodiscard]] std::optional<Violation> unsettled_set() const;

  // disks.cpp
  void judge_heir(const model::Alloc& placed);

  void judge_collection(const model::Alloc& collected);
  [[nodiscard]] bool holds_wanted_disk(const model::Alloc& donor);

  // stages.cpp
  void judge_setup(const NodeAgent& agent, const Process& process);
  [[nodiscard]] std::optional<Violation> leftover_secrets() const;

  // restores.cpp
  void judge_during_restore(const NodeAgent& agent, const node::Alloc& stored);

  // restarts.cpp
  void judge_turn(const cluster::State& state, const model::Alloc& granted);
  void judge_restart(const Process& process);

  // locks.cpp
  void judge_lock(const cluster::Change& change);
  [[nodiscard]] std::optional<Violation> unsettled_lock() const;

  // networks.cpp
  void judge_network(const NodeAgent& agent, const Process& process);
  [[nodiscard]] bool has_address_for(const cluster::NodeRecord& host, const model::Group& group,
                                     const model::SlotKey& slot) const;
  [[nodiscard]] std::optional<Violation> unsettled_network() const;

  // credentials.cpp
  void check_leases(const NodeAgent& agent, const Process& process);
  void judge_secrecy(const durable::Batch& batch);
  [[nodiscard]] std::optional<Violation> unsettled_credentials() const;
  [[nodiscard]] std::optional<Violation> leftover_token() const;

  // schedules.cpp
  void judge_scheduled_start(const NodeAgent& agent, const Process& process);
  void check_window(const NodeAgent& agent, const Process& process);
  [[nodiscard]] static bool has_met_windows_end(const NodeAgent& agent, const Process& process);
  [[nodiscard]] static bool is_in_window(const NodeAgent& agent, const model::Task& task);

  // launches.cpp
  void judge_new_job(const cluster::JobRecord& created);

  // deployments.cpp
  void narrate_deployment(const cluster::Change& change);
  void judge_rollback(const cluster::JobVersion& version);
  void judge_update(const cluster::State& state, const model::Alloc& gone);
  [[nodiscard]] const cluster::Deployment* deployment_of(const cluster::JobRecord& record) const;
  [[nodiscard]] bool may_lag(const cluster::JobRecord& record, const model::Group& group) const;
  [[nodiscard]] std::optional<Violation> unsettled_deployment() const;

  // catalog.cpp
  void judge_catalog(const cluster::State& state);
  [[nodiscard]] bool may_restart_itself(const Process& process) const;
  // What the task's template should give; empty if it must wait.
  [[nodiscard]] std::optional<Strings> words_for(const model::Job& spec,
                                                 const model::Task& task) const;
  [[nodiscard]] std::optional<Violation> unsettled_catalog() const;
  [[nodiscard]] std::optional<Violation> unsettled_instance(const model::Alloc& stored) const;

  // disruptions.cpp
  void judge_disruptions(const cluster::Cluster& cluster, bool has_just_loaded);
  void judge_taint(const cluster::Cluster& cluster, const cluster::NodeRecord& tainted);
  void judge_pace(const cluster::Change& change);
  void judge_departure(const cluster::State& state, const model::Alloc& gone);
  void judge_budget(const cluster::State& state, const model::Alloc& moved);
  void judge_stand_in(const cluster::State& state, const model::Alloc& original);
  void judge_drain_end(const cluster::State& state, const cluster::NodeRecord& drained);
  void check_drain_deadlines();
  [[nodiscard]] bool is_held(const std::string& zone,
                             const cluster::Refs<cluster::NodeRecord>& records) const;
  [[nodiscard]] std::optional<Violation> unsettled_node(const cluster::NodeRecord& record) const;
  [[nodiscard]] bool may_stay_unknown(const model::Alloc& alloc) const;

  // processes.cpp
  void judge_start(const NodeAgent& agent, const Process& process);
  void judge_room(const NodeAgent& agent, const Process& process);
  void judge_succession(const NodeAgent& agent, const Process& process);
  void judge_deadlines(const NodeAgent& agent, const node::Alloc& before, const node::Alloc& after);

  // signals.cpp
  void judge_signal(const NodeAgent& agent, const Process& process);
  void judge_delay(const NodeAgent& agent, const Process& process);
  void judge_kill(const NodeAgent& agent, const Process& process);
  bool is_overdue(const NodeAgent& agent, const Process& process);
  bool is_pressed(const NodeAgent& agent, const Process& process, Instant kill_at);

  [[nodiscard]] bool may_have_timed_out(const NodeAgent& agent, const AllocHistory& history) const;

  // settled.cpp
  [[nodiscard]] std::optional<Violation> unsettled_alloc() const;
  [[nodiscard]] std::optional<Violation> unsettled_slot() const;
  [[nodiscard]] std::string trouble_with(const model::Alloc& holder) const;
  [[nodiscard]] std::string trouble_in(const cluster::JobRecord& record, const model::Group& group,
                                       const model::SlotKey& slot) const;
  static bool is_too_old(const model::Node& node, const model::Group& group);
  static bool suits(const model::Node& node, const model::Group& group);
  [[nodiscard]] bool has_room_for(const cluster::JobRecord& record, const model::Group& group,
                                  const model::SlotKey& slot) const;

  Stage& stage_;
  const Servers& servers_;
  const Nodes& nodes_;
  const Vault& vault_;
  Archive archive_;
  std::optional<Violation> violation_;
  std::map<std::string, JobHistory> jobs_;
  std::map<Uuid, AllocHistory> allocs_;
  std::map<std::string, NodeHistory> node_histories_;
  struct SetHistory {
    cluster::Ref<cluster::SetRecord> stored{};  // Its last state, even once erased.
    bool deletion_asked = false;
    Instant restarted_at{};
  };
  std::map<std::string, SetHistory> sets_;             // By uid.
  std::map<model::SlotKey, model::Serial> succeeded_;  // The version in which each slot succeeded.
  std::map<model::SlotKey, Uuid>
      failed_;  // The last allocation to fail in each, until another is placed.
  std::map<model::SlotKey, std::deque<Instant>> placements_;  // The latest few.
  std::map<model::Serial, std::uint64_t> asked_versions_;     // By job, the last that a user made.
  std::map<model::Index, Instant> lock_renewals_;  // By the index at which the lock was taken.
  std::map<std::string, Instant> lock_releases_;   // The latest, by holder.
  std::map<std::string, Instant> last_taints_;     // By zone, on the server's clock.
  struct Restore {
    // The allocations that were running just before the restore. Empty once it is confirmed.
    std::set<Uuid> running;
    std::set<Uuid> known;  // The allocations in the restored state.
    bool is_held = true;
  };
  std::optional<Restore> restore_;  // The latest.
  model::Index last_judged_ = 0;
  Duration known_clock_error_{};
  Instant attentive_since_{};
  Instant patient_until_{};  // On the server's clock.
  Instant last_decision_{};
  Instant last_deadline_check_{};
  Instant last_step_{};
  std::size_t steps_at_this_instant_ = 0;
  bool audit_is_due_ = false;
};

}  // namespace drover::sim
