#pragma once

#include "agent/drivers/processes.h"
#include "formats/plugin_config.h"

namespace drover::client {

class RawExec final : public ProcessDriver {
 public:
  RawExec(const Machine& machine, formats::RawExecPlugin plugin)
      : ProcessDriver(machine), plugin_(std::move(plugin)) {}

  [[nodiscard]] StringMap attributes() const override;
  [[nodiscard]] Result<TaskSetup> setup(const model::Task& task, const Json& shaped) const override;
  Result<shim::Launch> prepare(const Start& start, const Json& shaped, Limits limits) override;

 private:
  formats::RawExecPlugin plugin_;
};

}  // namespace drover::client
