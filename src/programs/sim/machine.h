#pragma once

#include <set>

#include "core/node/effects.h"
#include "programs/sim/stage.h"

namespace drover::sim {

// One run of a task, with its shim. Its `env` says how it behaves: `runs_for` (for ever if absent),
// `exit` (its code), `on_signal` (how long it takes to exit, or "ignore"), `broken` (it cannot be
// started) and `ready_after` (when it begins to answer checks, or "never").
struct Process {
  node::StartRun order;
  const model::Task* task = nullptr;
  std::string name;  // As in "web[0].app".
  std::uint64_t number = 0;
  Instant started_at{};
  bool is_sick = false;
  std::optional<Instant> exit_at{};
  std::optional<Instant> signal_at{};
  std::optional<Instant> kill_at{};
  int signal = 0;
  bool signalled = false;  // Whether the stop signal was sent.
  Instant signalled_at{};
  std::optional<node::LimitRun> limit{};
  std::optional<node::RunEvent> end{};
  StringMap credentials{};  // Those that it started with.

  [[nodiscard]] Uuid alloc() const { return order.id.alloc; }
  [[nodiscard]] bool reads_vault() const {
    return !task->templates.empty() && contains(task->templates[0].embedded_tmpl, "secret");
  }
  [[nodiscard]] const model::Group& group() const {
    return *order.job->find_group(order.assignment.group);
  }
};

// Shims, processes and files, which go on whether or not an agent is listening. This is the truth
// that the product is judged by.
class Machine {
 public:
  enum class Happening : std::uint8_t { kStarted, kSignalled, kKilled, kEnded };
  struct Listener {
    std::function<void(const Process&, Happening)> saw;
    std::function<void(node::RunId, const node::RunEvent&)> tell_agent;
    std::function<void(Uuid alloc)> lost_files;
    // Called just before a stage is made or undone.
    std::function<void(Uuid alloc, node::SetupStage, bool is_made)> stage_changes;
  };

  Machine(Stage& stage, Listener listener) : stage_(stage), listener_(std::move(listener)) {}

  std::string suffix;            // For the transcript, as in " on n2".
  Duration steady_offset{};      // The offset of the agent's steady clock from virtual time.
  std::set<Uuid> failed_setups;  // The allocations of which a stage has ever failed.

  [[nodiscard]] const std::map<node::RunId, Process>& runs() const {
    return runs_;
  }  // Ended ones too, until released.
  [[nodiscard]] const auto& folders() const { return folders_; }
  [[nodiscard]] const auto& stages() const { return stages_; }
  [[nodiscard]] const StringMap& peers() const { return peers_; }  // Addresses, by subnet.
  [[nodiscard]] node::RunEvent fate_of(node::RunId id) const;

  [[nodiscard]] std::optional<std::string> file_of(const node::StartRun& order) const;
  [[nodiscard]] bool answers_checks(Uuid alloc) const;

  void write_file(const node::StartRun& order, std::string_view text);
  void write_token(const node::StartRun& order, std::string_view token);
  // What its files now hold from Vault, under the keys "token" and "password".
  [[nodiscard]] StringMap credentials_of(const node::StartRun& order) const;
  [[nodiscard]] const std::set<std::string>& tokens_ever_given() const { return tokens_; }
  void carry_out(const node::Effect& effect);
  void make(Uuid alloc, node::SetupStage stage);
  // set_sick() and kill_shims() act on the runs whose names begin with `prefix`.
  void set_sick(std::string_view prefix, bool is_sick);
  void kill_shims(std::string_view prefix, std::string_view what);
  void lose_networks();  // As a reboot does.
  // An address, as a CNI plugin gives one.
  std::string next_lease() { return Subnet::parse("10.9.0.0/16")->host(++leases_).text(); }

 private:
  void start(const node::StartRun& order);
  void undo(Uuid alloc, node::SetupStage stage);
  void schedule_stop(Process& process, int signal, const node::Timetable& timetable);
  void schedule(std::optional<Instant>& slot, Instant moment);
  void do_what_is_due();
  void deliver(Process& process, int signal);
  void finish(Process& process, std::string_view what, const node::RunEvent& event,
              Happening happening = Happening::kEnded);
  std::vector<Process*> live();  // In the order of their starts.

  Stage& stage_;
  Listener listener_;
  std::map<node::RunId, Process> runs_;
  std::map<Uuid, StringMap> folders_;  // With what each task's one template has written.
  std::set<std::pair<Uuid, node::SetupStage>> stages_;  // Those that are made.
  std::uint64_t last_number_ = 0;
  StringMap peers_;
  std::set<std::string> tokens_;
  unsigned leases_ = 1;
};

}  // namespace drover::sim
