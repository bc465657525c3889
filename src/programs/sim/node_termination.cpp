// A pretend machine's end: its cloud's notices, and its own shutdown.
#include "programs/sim/node_agent.h"

namespace drover::sim {

void NodeAgent::give_notice(std::optional<Duration> time_left) {
  if (!has_power_ || (notice_ && notice_->ends_at)) return;
  const Instant now = stage().now();
  notice_ = {std::to_string(++notices_given_),
             time_left ? std::optional(now + *time_left) : std::nullopt};
  observer_.machine_warned(*this);
  run([this] { poll_notices(); });
  if (!time_left) return;
  stage().timeline.at(now + *time_left, [this, id = notice_->id, now] {
    if (!notice_ || notice_->id != id) return;
    stage().say("{} is taken away", name());
    observer_.machine_ends(*this, now);
    power_off();
  });
}

void NodeAgent::withdraw_notice() {
  notice_.reset();
  run([this] { poll_notices(); });
}

void NodeAgent::poll_notices() {
  using enum model::TerminationNotice::Kind;
  std::vector<model::TerminationNotice> notices;
  if (notice_)
    notices.push_back({notice_->id, notice_->ends_at ? kDeadline : kAdvice,
                       "The cloud wants the machine back",
                       notice_->ends_at.value_or(stage().now()) - stage().now()});
  host_->change([&](node::Runner& runner, Now now) { runner.hear_notices(notices, true, now); });
}

void NodeAgent::shut_down() {
  observer_.machine_warned(*this);
  run([this] {
    host_->change([](node::Runner& runner, Now now) { runner.shut_down(now); });
    await_shutdown();
  });
}

void NodeAgent::await_shutdown() {
  after(500ms, [this] {
    if (!host_->runner().has_stopped() || !disk.gate().is_clear()) {
      await_shutdown();
      return;
    }
    stage().say("{} powers off", name());
    observer_.machine_ends(*this, std::nullopt);
    crash();  // The agent's exit closes its connection.
    power_off();
  });
}

}  // namespace drover::sim
