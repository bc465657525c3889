#pragma once

#include "agent/contracts/shim.h"
#include "core/node/effects.h"
#include "core/node/secrets.h"
#include "io/os/files.h"

namespace drover::client {

// A task, ready for its shim.
struct Prepared {
  shim::Launch launch;
  os::Fd logs;
  node::Secrets secrets{};  // The secrets that an error from the task's start could quote.

  node::Secrets loaded{};  // Everything that the task's templates have put in its environment.
  os::Fd held{};
};

// The files through which the agent knows each shim: a record and a control FIFO per run. No pid is
// ever signalled. Safe to use from any thread; calls may block.
class RunFiles {
 public:
  struct Spawned {
    os::Fd control;
    os::Fd ready;  // Hangs up once the record says whether the task started.
  };

  static Result<RunFiles> open(os::Path directory, os::Path shim_program);

  [[nodiscard]] std::vector<node::RunId> list() const;
  [[nodiscard]] Result<Spawned> spawn(node::RunId id, Prepared prepared) const;
  // kNotFound means that the shim is gone. Any other error means that nothing is known.
  [[nodiscard]] Result<os::Fd> connect(node::RunId id) const;
  [[nodiscard]] Result<shim::Record> read_record(node::RunId id) const;
  void remove(node::RunId id) const;
  // Where the run's PinnedMounts are kept. They go with its other files.
  [[nodiscard]] os::Path pins_of(node::RunId id) const;

 private:
  [[nodiscard]] os::Path path_of(node::RunId id, std::string_view suffix) const;

  os::Path directory_;
  os::Path shim_program_;
};

// Converts the record of a failed start to an event. `program` may be empty.
node::StartFailed start_failure(const shim::Record& record, const std::string& program);

}  // namespace drover::client
