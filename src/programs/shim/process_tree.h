#pragma once

#include "io/os/fd.h"
#include "programs/shim/workload.h"

namespace drover::shim {

// A main process and all that descend from it. Orphans become the shim's children, so "no child is
// left" means that the whole tree has gone.
class ProcessTree final : public Workload {
 public:
  explicit ProcessTree(Context context) : context_(context) {}

  Progress advance() override;
  std::int64_t watch(std::vector<pollfd>& sources) const override;
  void signal(int number) override;
  bool ask_to_stop(int number) override;
  void kill() override;

 private:
  bool start();
  bool copy_output(std::size_t stream);
  bool reap();
  void clean_up();

  Context context_;
  std::array<os::Fd, 2> pipes_;
  os::Fd child_events_;
  pid_t main_ = 0;  // -1 once reaped, since the pid may then be someone else's.
  bool asked_to_stop_ = false;
  bool survivors_warned_ = false;
  std::int64_t kill_at_ = kNever;
};

// Readable when a child has exited. Also makes this process the one that orphans go to.
os::Fd watch_children();
void note_exit(int wait_status, Record& record);

}  // namespace drover::shim
