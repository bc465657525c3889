#pragma once

#include "agent/drivers/driver.h"
#include "formats/drivers/process.h"

namespace drover::client {

// What raw_exec and exec share: their tasks are the shim's own descendants, in cgroups of ours.
class ProcessDriver : public Driver {
 public:
  struct Machine {
    Cgroups cgroups;
    os::Path shim_program;
    StringMap environment;  // The agent's variables that tasks may inherit.
  };

  explicit ProcessDriver(const Machine& machine) : machine_(machine) {}

  [[nodiscard]] bool can_tend(const LiveRun& run) const override {
    return run.record.container.get().empty();
  }
  [[nodiscard]] Result<Counters> measure(const LiveRun& run) const override;
  [[nodiscard]] Result<ExecSession> exec(const LiveRun& run,
                                         const ExecSession::Wish& wish) const override;
  [[nodiscard]] Status confine(const LiveRun& run, const std::string& cores) const override;
  [[nodiscard]] Status clear(const LiveRun& run) const override;

 protected:
  // `denied` holds patterns for the names of variables that the task must not inherit.
  [[nodiscard]] Result<TaskSetup> setup_for(View view, const std::string& user,
                                            const Strings& denied) const;
  // `home` is the task's folder, as the task sees it.
  [[nodiscard]] shim::Launch launch_for(const Start& start, const formats::ProcessConfig& config,
                                        const Limits& limits, const os::Path& home) const;

 private:
  const Machine& machine_;
};

StringMap without_matching(StringMap variables, const Strings& patterns);

}  // namespace drover::client
