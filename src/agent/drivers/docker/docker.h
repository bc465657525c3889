#pragma once

#include "agent/drivers/docker/images.h"
#include "agent/drivers/driver.h"

namespace drover::client::docker {

class EngineMonitor;

// The Docker driver. It pulls the image and creates the container, and then the shim manages the
// container: see programs/shim/container.h.
class Docker final : public Driver {
 public:
  Docker(formats::DockerPlugin plugin, const Cgroups& cgroups, const os::Path& state_dir);
  ~Docker() override;

  [[nodiscard]] const formats::DockerPlugin& plugin() const { return plugin_; }
  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] Images& images() { return images_; }

  void offer(net::Loop& loop, const DriverHost& host) override;
  [[nodiscard]] std::string unhealthy_because() const override;
  void sweep_soon() override;
  [[nodiscard]] StringMap attributes() const override;
  [[nodiscard]] Result<TaskSetup> setup(const model::Task& task, const Json& shaped) const override;
  Result<shim::Launch> prepare(const Start& start, const Json& shaped, Limits limits) override;
  [[nodiscard]] bool can_tend(const LiveRun& run) const override {
    return !run.record.container.get().empty();
  }
  [[nodiscard]] Result<Counters> measure(const LiveRun& run) const override;
  [[nodiscard]] Result<Strings> addresses_of(const LiveRun& run) const override;
  [[nodiscard]] Result<ExecSession> exec(const LiveRun& run,
                                         const ExecSession::Wish& wish) const override;
  [[nodiscard]] Status confine(const LiveRun& run, const std::string& cores) const override;
  [[nodiscard]] Status clear(const LiveRun& run) const override;

 private:
  Result<shim::Launch> create(const Start& start, const formats::DockerConfig& config,
                              JsonObject spec);
  [[nodiscard]] Status await_engine(const Progress& progress);

  formats::DockerPlugin plugin_;
  const Cgroups& cgroups_;
  Engine engine_;
  Images images_;
  os::Path state_dir_;
  std::unique_ptr<EngineMonitor> monitor_;
};

// Removes a container, running or not, with its anonymous volumes. It is no error if it is already
// gone.
Status remove_container(const Engine& engine, const std::string& id, const os::Patience& patience);

}  // namespace drover::client::docker
