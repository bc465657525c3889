#include "programs/sim/hooks/hook_agent.h"

#include "core/protocol/stored_hooks.h"
#include "programs/sim/hooks/cloud.h"

namespace drover::sim {

HookAgent::HookAgent(Stage& stage, std::string name, Cloud& cloud)
    : AgentProcess(stage, std::move(name)),
      disk(*this, {[](const durable::Batch&) {},
                   [this](durable::Batch batch) {
                     disk.gate().retry(std::move(batch));
                     after(1s, [this] { disk.commit_next(); });
                   }}),
      cloud_(cloud) {}

void HookAgent::on_start() {
  handler_.emplace(cloud_.settings, protocol::decode_hooks(disk.rows()).value(),
                   stage().random.next());
  advance();
  read_marks();
  survey();
}

void HookAgent::on_crash() {
  handler_.reset();
  disk.crash();
}

void HookAgent::read_marks() {
  if (cloud_.is_api_up()) {
    take(cloud_.marks(), [] {});
  } else {
    after(5s, [this] { read_marks(); });
  }
}

void HookAgent::survey() {
  if (!cloud_.is_throttled()) take(cloud_.waiting(), [] {});
  after(cloud_.is_throttled() ? 5s : 2min, [this] { survey(); });
}

void HookAgent::take(const std::vector<hooks::Notice>& notices, Callback then) {
  for (const hooks::Notice& notice : notices) handler_->receive(notice, stage().now());
  advance();
  disk.gate().hold([then = std::move(then)](bool) { then(); });
}

void HookAgent::advance() {
  const hooks::Output output = handler_->advance(stage().now());
  if (!output.changes.empty()) disk.write(protocol::encode_changes(output));
  for (const hooks::News& news : output.news)
    stage().say("{} on {}: {}", name(), news.about.instance, news.message);
  for (const hooks::Call& call : output.calls) {
    after(cloud_.delay_of(call), [this, call] {
      const Result<hooks::Reply> reply = cloud_.answer(call, *this);
      after(cloud_.latency, [this, call, reply] {
        handler_->answer(call, reply, stage().now());
        advance();
      });
    });
  }
  // The delay is capped, or a long outage would leave thousands of stale alarms at one distant
  // instant.
  if (const std::optional<Instant> wake = handler_->wake_at())
    ring_within(std::min<Duration>(*wake - stage().now(), 5min));
}

}  // namespace drover::sim
