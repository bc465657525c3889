#pragma once

#include "agent/contracts/engine_stream.h"
#include "programs/shim/engine_call.h"
#include "programs/shim/workload.h"

namespace drover::shim {

// A container that the agent has created: attaches to it, starts it, waits for it and removes it.
// silence: the container counts as ended only when the engine says so or its process is seen to
// exit.
class Container final : public Workload {
 public:
  explicit Container(Context context);

  Progress advance() override;
  std::int64_t watch(std::vector<pollfd>& sources) const override;
  void call_off() override;
  void signal(int number) override;
  bool ask_to_stop(int number) override;
  void kill() override;

 private:
  enum class Step : std::uint8_t {
    kAttach,
    kStart,
    kPause,
    kInspect,
    kWait,
    kDrain,
    kRemove,
    kDone
  };
  struct Signal {
    int number;
    EngineCall call;
    std::int64_t look_at;
  };

  [[nodiscard]] EngineCall ask(const char* method, const std::string& rest) const;
  void go_to(Step step);
  void end_as(Progress ending, std::string_view detail = "");
  void exited(int code);
  void attach();
  void copy_output();
  void take_step();
  void note_attachment();
  void note_start();
  void note_wait(bool is_answered);
  void note_state();
  void find_process(int pid);
  [[nodiscard]] bool has_seen_exit() const;
  bool signal_directly(int number);
  bool is_delivered(Signal& signal);
  void stop_waiting_for_engine();

  Context context_;
  Step step_ = Step::kAttach;
  std::int64_t step_ends_at_ = kNever;
  EngineCall call_;
  EngineCall output_;
  EngineStream stream_;
  std::vector<Signal> signals_;
  os::Fd process_;          // A pidfd of its main process, if that can be seen from here.
  bool is_native_ = false;  // That process is the task's own, and not a sandbox around it.
  bool has_started_ = false;
  bool killed_directly_ = false;
  std::optional<int> awaited_code_;
  Progress ending_ = Progress::kExited;
  std::int64_t attach_by_;
  std::int64_t give_up_at_ = kNever;
};

}  // namespace drover::shim
