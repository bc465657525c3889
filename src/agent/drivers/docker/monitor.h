#pragma once

#include "agent/drivers/docker/docker.h"
#include "io/net/loop.h"

namespace drover::client::docker {

// Watches whether the engine answers, and clears away containers and images that no task needs.
class EngineMonitor {
 public:
  // Waits up to a second for the engine's first answer.
  EngineMonitor(net::Loop& loop, Docker& docker, const os::Path& state_dir, DriverHost host);
  EngineMonitor(const EngineMonitor&) = delete;
  EngineMonitor& operator=(const EngineMonitor&) = delete;
  ~EngineMonitor() { closing_.raise(); }

  // Empty while the engine answers.
  [[nodiscard]] const std::string& unhealthy_because() const { return ailment_; }
  // silence: the attributes survive an engine outage and an agent restart. Otherwise a constraint
  // on them would stop running work.
  [[nodiscard]] StringMap attributes() const;
  void sweep_soon() { next_sweep_ = {}; }

 private:
  void look_again();
  void note(const Result<std::string>& version);
  void tidy(bool sweeps);
  void remove(const Strings& containers) const;

  Docker& docker_;
  os::Path version_file_;
  DriverHost host_;
  std::string version_;
  std::string ailment_;
  Duration next_sweep_{};
  Duration next_collection_{};
  os::Flag closing_;
  net::Timer timer_;
  net::BlockingTasks blocking_tasks_;
};

}  // namespace drover::client::docker
