#include "io/net/channel.h"

namespace drover::net {
namespace {

struct Callbacks {
  Channel::OnMessage on_message;
  Channel::OnClose on_close;
};

class LocalChannel final : public Channel {
 public:
  LocalChannel(Loop& loop, std::shared_ptr<Callbacks> own, std::weak_ptr<Callbacks> peer)
      : loop_(loop), own_(std::move(own)), peer_(std::move(peer)) {}
  LocalChannel(const LocalChannel&) = delete;
  LocalChannel& operator=(const LocalChannel&) = delete;

  ~LocalChannel() override {
    loop_.post([peer = peer_] {
      if (const auto ear = peer.lock()) ear->on_close("the other end closed it");
    });
  }

  [[nodiscard]] std::string peer() const override { return "this agent"; }

  void listen(OnMessage on_message, OnClose on_close) override {
    *own_ = {std::move(on_message), std::move(on_close)};
  }

  void send(std::string message) override {
    loop_.post([peer = peer_, message = std::move(message)] {
      if (const auto ear = peer.lock()) ear->on_message(message);
    });
  }

 private:
  Loop& loop_;
  std::shared_ptr<Callbacks> own_;
  std::weak_ptr<Callbacks> peer_;
};

}  // namespace

std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> make_local_channel(Loop& loop) {
  const Callbacks deaf{[](std::string_view) {}, [](const std::string&) {}};
  const auto left = std::make_shared<Callbacks>(deaf);
  const auto right = std::make_shared<Callbacks>(deaf);
  return {std::make_unique<LocalChannel>(loop, left, right),
          std::make_unique<LocalChannel>(loop, right, left)};
}

}  // namespace drover::net
