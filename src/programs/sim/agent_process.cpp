#include "programs/sim/agent_process.h"

namespace drover::sim {

void AgentProcess::run(const Callback& step) {
  if (!up_) return;
  if (frozen_since_) {
    backlog_.push_back(step);
    return;
  }
  step();
  if (steps_left_ == 0) return;
  if (--steps_left_ == 0) {
    stage_.say("{} crashed", name_);
    crash();
  }
}

void AgentProcess::after(Duration delay, Callback step) {
  stage_.timeline.at(stage_.now() + delay, [this, life = life_, step = std::move(step)] {
    if (life == life_) run(step);
  });
}

void AgentProcess::ring_within(Duration delay) {
  const Instant due = stage_.now() + std::max(delay, Duration{});
  if (alarm_ && *alarm_ <= due) return;
  alarm_ = due;
  after(delay, [this, due] {
    if (alarm_ != due) return;
    alarm_.reset();
    ring();
  });
}

void AgentProcess::start() {
  if (up_ || !has_power()) return;
  up_ = true;
  started_at_ = last_trouble_ = stage_.now();
  on_start();
}

void AgentProcess::crash() {
  if (!std::exchange(up_, false)) return;
  ++life_;
  steps_left_ = 0;
  frozen_since_.reset();
  backlog_.clear();
  alarm_.reset();
  on_crash();
}

void AgentProcess::freeze() {
  note_hold_up();
  if (is_awake()) frozen_since_ = stage_.now();
}

void AgentProcess::thaw() {
  if (!frozen_since_) return;
  on_thaw(stage_.now() - *frozen_since_);
  frozen_since_.reset();
  note_trouble();
  for (const Callback& step : std::exchange(backlog_, {})) run(step);
}

void AgentProcess::set_clock(Duration error) {
  if (std::exchange(clock_error_, error) == error) return;
  clock_was_set_ = true;
  note_trouble();
}

}  // namespace drover::sim
