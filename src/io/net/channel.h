#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "io/net/socket.h"
#include "io/net/url.h"

namespace drover::net {

// One end of a connection that carries whole messages, in order. Destroying it closes the
// connection, which its own callbacks may do. None of its methods calls back at once.
class Channel {
 public:
  using OnMessage = std::function<void(std::string_view)>;
  using OnClose = std::function<void(const std::string& why)>;

  virtual ~Channel() = default;
  [[nodiscard]] virtual std::string peer() const = 0;
  virtual void listen(OnMessage on_message, OnClose on_close) = 0;
  virtual void send(std::string message) = 0;
  virtual void set_size_limit(std::size_t) {}
  // `last_words` is called when a message exceeds the size limit. Whatever it sends is still
  // delivered, and then the connection closes.
  virtual void on_refusal(const OnClose& /*last_words*/) {}
};

// local_channel.cpp
// Both ends of a connection within this process.
std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> make_local_channel(Loop& loop);

// tcp_channel.cpp
// Each message follows its length, in four bytes, big-endian. One above `size_limit` closes the
// connection, and so does a peer that falls too far behind in reading.
std::unique_ptr<Channel> accept_channel(Loop& loop, Socket socket, const Endpoint& peer,
                                        std::size_t size_limit);
// Returns at once. A failure to connect is a close like any other.
std::unique_ptr<Channel> dial_channel(Loop& loop, const Endpoint& peer,
                                      const std::optional<Tls>& tls, std::size_t size_limit);

}  // namespace drover::net
