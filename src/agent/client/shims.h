#pragma once

#include <map>

#include "agent/drivers/drivers.h"
#include "agent/drivers/task/run_files.h"
#include "io/net/loop.h"

namespace drover::client {

// The agent's side of its shims: starts and adopts them, passes on commands, and says what became
// of each run. Instants are on the node's steady clock.
class Shims {
 public:
  using Listener = std::function<void(node::RunId, const node::RunEvent&)>;
  using Prepare = std::function<tl::expected<Prepared, node::StartFailed>(const Progress&)>;

  // `boot` is the steady clock's reading when the machine started.
  Shims(net::Loop& loop, RunFiles files, Drivers& drivers, Instant boot, Listener listener);
  Shims(const Shims&) = delete;
  Shims& operator=(const Shims&) = delete;
  ~Shims();

  [[nodiscard]] const RunFiles& files() const { return files_; }

  // Starts a run. `prepare` runs off the loop, on a dedicated thread if `may_be_slow`.
  void start(node::RunId id, Prepare prepare, bool may_be_slow);
  void call_off(node::RunId id);
  // Adopts a run of an earlier agent. The listener hears whether it is alive or has ended before
  // this returns, unless the run is still starting or must be cleaned up first.
  void adopt(node::RunId id);
  [[nodiscard]] bool has_runs_of(Uuid alloc) const {
    const auto first = runs_.lower_bound({alloc});
    return first != runs_.end() && first->first.alloc == alloc;
  }
  void stop(const node::StopRun& order);
  void limit(const node::LimitRun& order);
  void signal(const node::SignalRun& order);
  void release(node::RunId id);

  // What templates put in the run's environment, if this agent started it.
  [[nodiscard]] node::Secrets loaded_secrets(node::RunId id) const;

 private:
  struct Run {
    explicit Run(net::Loop& loop) : retry(loop) {}
    std::optional<std::string> program;  // Set if this agent started it.
    node::Secrets secrets;               // Kept only until the run has started.

    node::Secrets loaded;
    bool is_troubled = false;
    std::unique_ptr<net::Watch> ready;
    std::unique_ptr<net::Watch> control;
    net::Timer retry;
  };

  struct Launched {
    std::string program;
    RunFiles::Spawned spawned;
    node::Secrets secrets;
    node::Secrets loaded;
  };

  [[nodiscard]] tl::expected<Launched, node::RunEvent> launch(node::RunId id,
                                                              const Prepare& prepare,
                                                              const Progress& progress) const;
  void await_start(node::RunId id, Launched launched);
  void clear_up(const LiveRun& run);
  Run& entry(node::RunId id);
  void watch(node::RunId id, os::Fd control);
  void send(node::RunId id, const shim::Command& command);
  void conclude(node::RunId id);
  void try_again(node::RunId id, const Error& error);

  net::Loop& loop_;
  RunFiles files_;
  Drivers& drivers_;
  Instant boot_;
  Listener listener_;
  std::map<node::RunId, std::unique_ptr<Run>> runs_;
  std::map<node::RunId, os::Flag> preparing_;
  std::map<node::RunId, shim::Command> limits_;  // Limits for runs that have no shim yet.
  net::Worker launcher_;
  net::Worker sweeper_;
  net::BlockingTasks blocking_tasks_;
};

}  // namespace drover::client
