#pragma once

#include "agent/drivers/drivers.h"
#include "agent/drivers/task/run_files.h"
#include "core/node/runner.h"

namespace drover::client {

// Keeps tasks without reserved cores off the cores that other tasks have reserved.
class SharedCores {
 public:
  SharedCores(net::Loop& loop, const Drivers& drivers, const RunFiles& files)
      : drivers_(drivers), files_(files), mover_(loop) {}

  // The shared cores, in the format of Limits::cores.
  [[nodiscard]] std::string list() const;
  // Call this whenever an allocation with reserved cores may have been added or removed.
  void review(const node::Runner& runner);
  // Applies the shared cores to a run that may have missed a change while it was being prepared or
  // before it was adopted.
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
