#include "net/channel.h"

namespace drover::net {
namespace {

struct Listener {
  std::function<void(const std::string&)> on_message;
  Callback on_close;
};

class LocalChannel final : public Channel {
 public:
  LocalChannel(Loop& loop, std::shared_ptr<Listener> own, std::weak_ptr<Listener> peer)
      : loop_(loop), own_(std::move(own)), peer_(std::move(peer)) {}
  LocalChannel(const LocalChannel&) = delete;
  LocalChannel& operator=(const LocalChannel&) = delete;

  ~LocalChannel() override {
    loop_.post([peer = peer_] {
      if (const auto listener = peer.lock()) listener->on_close();
    });
  }

  void listen(std::function<void(const std::string&)> on_message, Callback on_close) override {
    *own_ = {std::move(on_message), std::move(on_close)};
  }

  void send(std::string message) override {
    loop_.post([peer = peer_, message = std::move(message)] {
      if (const auto listener = peer.lock()) listener->on_message(message);
    });
  }

 private:
  Loop& loop_;
  std::shared_ptr<Listener> own_;
  std::weak_ptr<Listener> peer_;
};

}  // namespace

std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> make_local_channel(Loop& loop) {
  const Listener deaf{[](const std::string&) {}, [] {}};
  const auto left = std::make_shared<Listener>(deaf);
  const auto right = std::make_shared<Listener>(deaf);
  return {std::make_unique<LocalChannel>(loop, left, right),
          std::make_unique<LocalChannel>(loop, right, left)};
}

}  // namespace drover::net
