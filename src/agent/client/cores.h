#pragma once

#include "agent/drivers/drivers.h"
#include "agent/drivers/task/run_files.h"
#include "core/node/runner.h"

namespace drover::client {

// Keeps tasks that have no cores of their own off those that others have.
class SharedCores {
 public:
  SharedCores(net::Loop& loop, const Drivers& drivers, const RunFiles& files)
      : drivers_(drivers), files_(files), mover_(loop) {}

  // For Limits::cores.
  [[nodiscard]] std::string list() const;
  // For whenever an allocation with cores may have come or gone.
  void review(const node::Runner& runner);
  // A run that was being readied, or is being adopted, may have missed a change.
  void catch_up(const node::Runner& runner, node::RunId id);
  [[nodiscard]] bool are_any_taken() const { return !taken_.empty(); }

 private:
  const Drivers& drivers_;
  const RunFiles& files_;
  std::set<int> taken_;
  bool were_any_taken_ = false;
  net::Worker mover_;
};

}  // namespace drover::client
