// How the client handles termination notices and the shutdown of its machine.
#include "agent/client/client.h"
#include "io/os/log.h"

namespace drover::client {

void Client::watch_notices(const std::string& cloud) {
  if (cloud.empty()) {
    hear_notices({});  // Clears any notice that an earlier agent left.
    return;
  }
  const auto troubled = [this](const std::string& trouble) {
    notice_trouble_ = abbreviate(trouble, model::kMaxReportedText);
    report_conditions();
  };
  notices_.emplace(loop_, cloud,
                   NoticeWatcher::Listener{std::bind_front(&Client::hear_notices, this), troubled});
}

std::optional<std::string> Client::hear_notices(const NoticeSource::Reading& reading) {
  const auto cause = [this] {
    const std::optional<node::Countdown>& countdown = runner().membership().termination;
    return countdown ? countdown->notice.cause : "";
  };
  const std::string before = cause();
  host().change([&](node::Runner& runner, Now now) {
    runner.hear_notices(reading.notices, reading.status.has_value(), now);
  });
  if (cause() != before) {
    log::warn("{}", cause().empty() ? "the termination notice is withdrawn"
                                    : cause() + ", so this node drains");
    // Orders that a server sent before it knew of the notice may still be in flight.
    return std::nullopt;
  }
  const bool is_ready = !before.empty() && runner().has_stopped() &&
                        !runner().has_disk_to_hand_on() &&
                        (!host().is_joined() || !runner().has_unrecorded_ends());
  return is_ready ? std::optional(runner().membership().termination->notice.id) : std::nullopt;
}

void Client::shut_down(const net::Callback& done) {
  log::info("the machine is shutting down, so its tasks are being stopped");
  host().change([](node::Runner& runner, Now now) { runner.shut_down(now); });
  // Wait briefly, because even an empty node must send its notice to a server.
  loop_.after(250ms, [this, done] { await_shutdown(3s, done); });
}

// Waits up to `patience` for a server to learn that the tasks have ended, so that it can replace
// them at once.
void Client::await_shutdown(Duration patience, const net::Callback& done) {
  static constexpr Duration kBetweenLooks = 20ms;
  if (runner().has_stopped()) {
    const bool is_told = !host().is_joined() || !runner().has_unrecorded_ends();
    if ((is_told && committer_.gate().is_clear()) || patience <= 0s) {
      await_revocations(patience, done);
      return;
    }
    patience -= kBetweenLooks;
  }
  loop_.after(kBetweenLooks, [this, patience, done] { await_shutdown(patience, done); });
}

}  // namespace drover::client
