#pragma once

#include "io/net/loop.h"

namespace drover::cloud {

// A few threads for one kind of blocking call, so that a party which hangs holds up no other.
class Lane : public net::Worker {
 public:
  Lane(net::Loop& loop, std::size_t threads) : Worker(loop, threads, AtEnd::kDropWaiting) {}
};

}  // namespace drover::cloud
