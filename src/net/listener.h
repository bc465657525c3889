#pragma once

#include "net/loop.h"
#include "net/url.h"

namespace drover::net {

// Accepts TCP connections for as long as it lives.
class Listener {
 public:
  using OnAccept = std::function<void(os::Fd socket, const Endpoint& peer)>;

  // With port 0, any free one is taken.
  static Result<std::unique_ptr<Listener>> open(Loop& loop, const Endpoint& where,
                                                OnAccept on_accept);
  virtual ~Listener() = default;

  [[nodiscard]] virtual int port() const = 0;
};

}  // namespace drover::net
