#pragma once

#include <functional>

#include "base/result.h"
#include "base/subnet.h"

namespace drover::netlink {

// A flow that the kernel tracks. It keeps the address translation that its first packet was given.
struct Connection {
  Subnet source;
  Subnet destination;
  int port = 0;  // The destination's.
  bool is_udp = false;
  Subnet answerer;  // The destination, after any translation.
};

Status forget_connections(const std::function<bool(const Connection&)>& is_stale);

}  // namespace drover::netlink
