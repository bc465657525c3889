#pragma once

#include "core/protocol/messages.h"
#include "io/net/channel.h"
#include "io/net/relay.h"

namespace drover::server {

// A follower's connection to the leader, for the requests that it forwards. After a failure,
// discard it.
class LeaderLink {
 public:
  LeaderLink(net::Loop& loop, std::unique_ptr<net::Channel> channel, std::string pass);

  [[nodiscard]] const std::string& pass() const { return pass_; }
  [[nodiscard]] bool has_failed() const { return channel_ == nullptr; }
  // The relay to the leader. Use the pointer at once, and do not keep it.
  Result<net::Relay*> relay();

 private:
  Status hear(std::string_view bytes);
  void send(protocol::NodeMessage message);
  void beat();
  void fail(const std::string& why);

  net::Loop& loop_;
  std::unique_ptr<net::Channel> channel_;
  std::string pass_;
  protocol::LineToServer line_;
  std::unique_ptr<net::Relay> relay_;  // Null until the leader has answered.
  std::string trouble_ = "it has not answered yet";
  int beats_unanswered_ = 0;
  net::Timer next_beat_;
};

}  // namespace drover::server
