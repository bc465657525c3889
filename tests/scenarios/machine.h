#pragma once

#include <functional>
#include <map>
#include <utility>

#include "node/effects.h"

namespace drover::testing {

// Shims and their processes, in virtual time. They go on whether or not an agent is listening.
//
// A task's `env` says how it behaves: `runs_for` (for ever if absent), `exit` (its code),
// `on_signal` (how long it takes to exit, or "ignore") and `broken` (it cannot be started).
class Machine {
 public:
  using Trace = std::function<void(const std::string&)>;
  using News = std::vector<std::pair<node::RunId, node::RunEvent>>;

  explicit Machine(Trace trace) : trace_(std::move(trace)) {}

  void carry_out(const node::Effect& effect, Instant now);
  [[nodiscard]] std::optional<Instant> next_event() const;
  void run_until(Instant now);
  // Of the runs whose names, as in "web[0].app", begin so.
  void kill_shims(std::string_view prefix);
  News take_news() { return std::exchange(news_, {}); }

 private:
  struct Run {
    std::string name;
    StringMap behaviour;
    std::optional<Instant> exit_at;
    std::optional<Instant> signal_at;
    std::optional<Instant> kill_at;
    int signal = 0;
    bool signalled = false;
    std::optional<node::RunEvent> end;
  };

  void start(const node::StartRun& order, Instant now);
  void deliver(Run& run, int signal, Instant now);
  void finish(node::RunId id, const std::string& what, const node::RunEvent& event);

  Trace trace_;
  std::map<node::RunId, Run> runs_;
  std::vector<node::RunId> in_start_order_;
  News news_;
};

}  // namespace drover::testing
