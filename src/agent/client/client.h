#pragma once

#include "agent/client/alloc_files.h"
#include "agent/client/checker.h"
#include "agent/client/conditions.h"
#include "agent/client/cores.h"
#include "agent/client/fingerprint.h"
#include "agent/client/node_shell.h"
#include "agent/client/notices/watcher.h"
#include "agent/client/preparation.h"
#include "agent/client/shims.h"
#include "agent/client/task_sockets.h"
#include "agent/client/vaults.h"
#include "core/protocol/stored.h"
#include "io/store/committer.h"

namespace drover::client {

// A real node: stores the core's changes, and carries out its effects on this machine.
class Client final : public NodeShell {
 public:
  struct Collection {
    Duration interval{};
    // Above either threshold, ended allocations are deleted, oldest first.
    double disk_percent = 0;
    double inode_percent = 0;
  };
  struct Settings {
    // Its node holds only the configured values. Fingerprinting fills in the rest.
    protocol::NodeHost::Config host;
    FingerprintSettings survey;
    NodeContext context;
    Drivers::Settings drivers;
    bool allows_exec = true;
    Collection collection;
    PressureLimits pressure;
    std::string cloud;  // The cloud whose termination notices are watched, if any.
    network::Settings network{};
    net::HttpHandler serve_task{};  // Serves the task API.
  };
  // What one task's runs have come to since this agent started.
  struct RunCounts {
    int starts = 0;
    int successes = 0;
    int failures = 0;
    int oom_kills = 0;
  };
  using CountsByTask = std::map<std::pair<Uuid, std::string>, RunCounts>;

  using Request = std::function<Status(node::Runner&, Now)>;
  using Done = std::function<void(Status)>;

  static Result<std::unique_ptr<Client>> open(net::Loop& loop, Settings settings, Uplink uplink);
  Client(net::Loop& loop, Settings settings, Uplink uplink, std::unique_ptr<store::Store> store,
         protocol::StoredNode stored, RunFiles files);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() override {
    is_closing_.raise();
    for (const auto& [id, flag] : setups_) flag.raise();
  }

  [[nodiscard]] const os::Path& alloc_root() const { return context_.alloc_root; }
  [[nodiscard]] const node::Alloc* find(Uuid alloc) const { return runner().find(alloc); }
  [[nodiscard]] const os::Path& fetch_program() const { return context_.fetch_program; }
  [[nodiscard]] const Drivers& drivers() const { return drivers_; }
  [[nodiscard]] bool allows_exec() const { return allows_exec_; }
  // Delays deletion of the allocation's files while the result is held, up to a time limit.
  [[nodiscard]] std::shared_ptr<void> keep_files(Uuid alloc);
  // The allocation's live runs, keyed by task name.
  [[nodiscard]] std::map<std::string, LiveRun> live_runs(const node::Alloc& alloc) const;
  [[nodiscard]] const CountsByTask& run_counts() const { return run_counts_; }
  [[nodiscard]] const Status& storable() const { return host().storable(); }
  [[nodiscard]] const Histogram& commit_times() const { return committer_.times(); }

  // Calls `done` once the request is refused, or stored and under way.
  void request(const Request& request, Done done);
  // Takes no more orders, stops all work by the usual route, and calls `done` after the last exit.
  void stop_everything(model::Urgency urgency, net::Callback done);
  // Stops the node's work because the machine is shutting down. Calls `done` once the tasks have
  // stopped.
  void shut_down(const net::Callback& done);
  void reload_certificates() { vaults_.reload(); }

 private:
  [[nodiscard]] Now now() const override;
  void store(const node::Runner::Output& output) override;
  void carry_out(const node::Effect& effect) override;

  void start(const node::StartRun& order);
  void set_up(node::SetUp order);
  void render(const node::Render& order);
  node::Secrets secrets_within_reach(const node::StartRun& run);

  void run_script(const node::RunScript& order, Checker::Done done);
  void fill_in(const node::RunScript& order, std::function<void(Strings)> done);
  void queue_change_script(const node::RunScript& order);
  void run_change_script(const node::RunScript& order);

  void report_conditions();
  void note_drivers();
  void clear_ownerless();
  void hear(node::RunId id, const node::RunEvent& event);
  void count_run(node::RunId id, const node::RunEvent& event);
  void adopt(node::RunId id);
  void ask_addresses(node::RunId id);
  void tidy(std::function<Status()> chore);
  void tear_down(const node::TearDown& order, Duration patience);
  void collect();
  void sense();
  void watch_files();
  void watch_notices(const std::string& cloud);
  std::optional<std::string> hear_notices(const NoticeSource::Reading& reading);
  void await_shutdown(Duration patience, const net::Callback& done);

  // credentials.cpp
  void ask_identity(const node::AskIdentity& call);
  void call_vault(const node::CallVault& call);
  void await_revocations(Duration patience, const net::Callback& done);

  net::Loop& loop_;
  NodeContext context_;
  bool allows_exec_;
  Collection collection_;
  os::Path state_dir_;
  PressureLimits pressure_;
  model::Conditions sensed_;
  std::string notice_trouble_;
  protocol::BootClock clock_;
  net::Callback on_all_stopped_;
  net::Timer next_collection_;
  net::Timer next_sensing_;
  net::Worker cleaner_;
  Drivers drivers_;
  network::Networks networks_;
  AnswerFeed answers_;
  Vaults vaults_;
  TaskSockets task_sockets_;
  Shims shims_;
  os::Flag is_closing_;
  net::Worker renderer_;             // Runs work that touches the folder of a running task.
  std::map<Uuid, os::Flag> setups_;  // Raising a flag cancels that allocation's set-up.
  net::BlockingTasks setting_up_;
  net::BlockingTasks scripts_;
  Checker checker_;
  // The first script of each queue is the one that is running.
  std::map<node::RunId, std::deque<node::RunScript>> change_scripts_;
  SharedCores shared_cores_;
  CountsByTask run_counts_;
  std::map<Uuid, std::weak_ptr<void>> file_readers_;
  store::Committer committer_;
  std::optional<NoticeWatcher> notices_;
};

}  // namespace drover::client
