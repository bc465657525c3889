#pragma once

#include "agent/drivers/processes.h"
#include "formats/plugin_config.h"

namespace drover::client {

// The exec driver. It decides what an isolated task may see, and the shim builds that view: see
// programs/shim/isolation.h.
class Exec final : public ProcessDriver {
 public:
  // `system_folders` maps the machine's paths to the task's; empty for the usual ones.
  Exec(const Machine& machine, formats::ExecPlugin plugin, StringMap system_folders,
       std::vector<os::Path> own_folders);

  void offer(net::Loop& loop, const DriverHost& host) override;
  [[nodiscard]] std::string unhealthy_because() const override { return ailment_; }

  [[nodiscard]] StringMap attributes() const override;
  [[nodiscard]] Result<TaskSetup> setup(const model::Task& task, const Json& shaped) const override;
  Result<shim::Launch> prepare(const Start& start, const Json& shaped, Limits limits) override;

 private:
  [[nodiscard]] bool copy_link(const TaskFolder& folder, const os::Path& source,
                               const os::Path& target) const;
  [[nodiscard]] shim::Mount mount_of(const std::string& source, std::string target,
                                     std::string manner) const;

  formats::ExecPlugin plugin_;
  StringMap system_folders_;
  std::vector<os::Path> own_folders_;
  std::string ailment_;
};

}  // namespace drover::client
