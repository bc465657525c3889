#pragma once

#include <deque>

#include "programs/sim/stage.h"

namespace drover::sim {

class AgentProcess;

// One connection.
struct Link {
  std::uint64_t id = 0;
  AgentProcess* node = nullptr;
  AgentProcess* server = nullptr;
};

// An agent's process, which can crash, freeze and have its clock set. A crash drops its pending
// callbacks.
class AgentProcess {
 public:
  AgentProcess(Stage& stage, std::string name) : stage_(stage), name_(std::move(name)) {}
  AgentProcess(const AgentProcess&) = delete;
  AgentProcess& operator=(const AgentProcess&) = delete;
  virtual ~AgentProcess() = default;

  [[nodiscard]] Stage& stage() const { return stage_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_up() const { return up_; }
  [[nodiscard]] bool is_awake() const { return up_ && !frozen_since_; }
  [[nodiscard]] virtual bool has_power() const { return true; }
  [[nodiscard]] Instant started_at() const { return started_at_; }
  [[nodiscard]] bool has_restarted() const { return life_ > 0; }
  // Whether it has ever been frozen, or unable to store.
  [[nodiscard]] bool was_held_up() const { return was_held_up_; }
  // The last moment at which a fault kept it from its work.
  [[nodiscard]] virtual Instant last_trouble() const {
    return is_awake() ? last_trouble_ : stage_.now();
  }
  [[nodiscard]] Instant wall_time() const { return stage_.now() + clock_error_; }
  [[nodiscard]] bool clock_was_set() const { return clock_was_set_; }

  // Runs `step` now or, if the process is frozen, when it thaws.
  void run(const Callback& step);
  void after(Duration delay, Callback step);

  void start();
  void crash();
  void crash_after(int steps) { steps_left_ = steps; }
  void freeze();
  void thaw();
  void set_clock(Duration error);
  void note_trouble() { last_trouble_ = stage_.now(); }
  void note_hold_up() { was_held_up_ = true; }

  virtual void opened(const Link&) {}
  // False if it knows of no such connection.
  virtual bool received(const Link& link, std::string_view bytes, bool is_repeat) = 0;
  virtual void closed(const Link& link) = 0;

 protected:
  // Calls ring() once, at the earliest of the times that were asked for.
  void ring_within(Duration delay);
  virtual void ring() = 0;
  virtual void on_start() = 0;
  virtual void on_crash() = 0;
  virtual void on_thaw(Duration) {}

 private:
  Stage& stage_;
  std::string name_;
  bool up_ = false;
  std::uint64_t life_ = 0;
  int steps_left_ = 0;
  Instant started_at_{};
  Instant last_trouble_{};
  std::optional<Instant> frozen_since_;
  std::deque<Callback> backlog_;
  std::optional<Instant> alarm_;
  Duration clock_error_{};
  bool clock_was_set_ = false;
  bool was_held_up_ = false;
};

}  // namespace drover::sim
