#include "agent/client/cores.h"

#include "io/os/log.h"

namespace drover::client {
namespace {

bool chooses_cores(const model::Task& task) {
  return task.resources.cores > 0 ||
         !is_empty(at(parse_json(task.config.text).value_or(nullptr), "cpuset_cpus"));
}

}  // namespace

std::string SharedCores::list() const {
  if (!were_any_taken_) return "";
  std::vector<int> left = drivers_.all_cores();
  std::erase_if(left, [&](int core) { return taken_.contains(core); });
  return list_of_cores(left.empty() ? drivers_.all_cores() : left);
}

void SharedCores::review(const node::Runner& runner) {
  std::set<int> taken = runner.taken_cores();
  if (taken == taken_) return;
  taken_ = std::move(taken);
  were_any_taken_ = true;
  for (const node::RunId id : files_.list()) catch_up(runner, id);
}

void SharedCores::catch_up(const node::Runner& runner, node::RunId id) {
  const model::Task* task = were_any_taken_ ? runner.task_of(id) : nullptr;
  if (task == nullptr || chooses_cores(*task)) return;
  mover_.run([this, id, cores = list()] {
    const Result<shim::Record> record = files_.read_record(id);
    if (!record || record->progress != shim::Progress::kRunning) return;
    const LiveRun run{id, *record};
    const Status moved = drivers_.of(run).confine(run, cores);
    if (!moved && moved.error().code != Error::Code::kNotFound)
      log::warn("cannot move a task of allocation {} to cores {}: {}", id.alloc.short_text(), cores,
                moved.error().message);
  });
}

}  // namespace drover::client
