#include "agent/server/leader_link.h"

namespace drover::server {

LeaderLink::LeaderLink(net::Loop& loop, std::unique_ptr<net::Channel> channel, std::string pass)
    : loop_(loop), channel_(std::move(channel)), pass_(std::move(pass)), next_beat_(loop) {
  channel_->listen(
      [this](std::string_view bytes) {
        if (const Status heard = hear(bytes); !heard) fail(heard.error().message);
      },
      [this](const std::string& why) { fail(why); });
  send(protocol::FollowerHello{.pass = pass_});
  beat();
}

Result<net::Relay*> LeaderLink::relay() {
  if (relay_ != nullptr) return relay_.get();
  return unavailable("the leader is out of reach: {}", trouble_);
}

void LeaderLink::send(protocol::NodeMessage message) {
  if (channel_ != nullptr) channel_->send(line_.seal(std::move(message)));
}

void LeaderLink::beat() {
  constexpr int kMostUnanswered = 10;
  if (++beats_unanswered_ > kMostUnanswered) {
    fail("it has gone silent");
    return;
  }
  send(protocol::Heartbeat{});
  next_beat_.after(1s, [this] { beat(); });
}

Status LeaderLink::hear(std::string_view bytes) {
  const std::optional<protocol::ServerMessage> message = TRY(line_.open(bytes));
  if (!message) return {};
  if (const auto* refusal = std::get_if<protocol::Refusal>(&*message))
    return invalid("{}", refusal->reason);
  beats_unanswered_ = 0;
  if (relay_ == nullptr) {
    relay_ = std::make_unique<net::Relay>(
        loop_, "the leader", [this](std::string part) { send(protocol::Relayed{std::move(part)}); },
        [](const net::Request&, const auto& exchange) {
          exchange->reply(net::refusal(400, "a follower is asked nothing"));
        });
  }
  const auto* part = std::get_if<protocol::Relayed>(&*message);
  return part == nullptr ? Status() : relay_->receive(part->bytes);
}

void LeaderLink::fail(const std::string& why) {
  trouble_ = why;
  next_beat_.cancel();
  channel_.reset();
  relay_.reset();
}

}  // namespace drover::server
