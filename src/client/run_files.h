#pragma once

#include "node/effects.h"
#include "os/files.h"
#include "shim/contract.h"

namespace drover::client {

// A task, ready for its shim.
struct Prepared {
  shim::Launch launch;
  os::Fd logs;
};

// The files and the cgroup through which the agent knows each shim: a record and a control FIFO
// per run. No pid is ever kept or signalled. Safe to use from any thread; calls may block.
class RunFiles {
 public:
  struct Spawned {
    os::Fd control;
    os::Fd ready;  // Hangs up once the record says whether the task started.
  };

  // Also lifts the agent's limit on open files, since each run takes one. Tasks keep the old limit.
  static Result<RunFiles> open(os::Path directory, os::Path shim_program);

  [[nodiscard]] bool has_cgroups() const { return !cgroup_root_.empty(); }
  [[nodiscard]] std::vector<node::RunId> list() const;
  [[nodiscard]] Result<Spawned> spawn(node::RunId id, Prepared prepared) const;
  // kNotFound means that the shim is gone. Any other error means that nothing is known.
  [[nodiscard]] Result<os::Fd> connect(node::RunId id) const;
  [[nodiscard]] Result<shim::Record> read_record(node::RunId id) const;
  // Kills what a dead shim left. False if some of it will not die.
  [[nodiscard]] bool kill_remains(node::RunId id) const;
  void remove(node::RunId id) const;

 private:
  [[nodiscard]] os::Path path_of(node::RunId id, std::string_view suffix) const;
  [[nodiscard]] std::string cgroup_of(node::RunId id) const;

  os::Path directory_;
  os::Path shim_program_;
  os::Path cgroup_root_;
  std::uint64_t task_open_files_ = 0;
};

}  // namespace drover::client
