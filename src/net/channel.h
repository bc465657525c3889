#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "net/loop.h"

namespace drover::net {

// One end of a connection that carries whole messages, in order. Destroying it closes the
// connection, which its own callbacks may do.
class Channel {
 public:
  virtual ~Channel() = default;
  virtual void listen(std::function<void(const std::string&)> on_message, Callback on_close) = 0;
  virtual void send(std::string message) = 0;
};

// Both ends of a connection within this process.
std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> make_local_channel(Loop& loop);

}  // namespace drover::net
