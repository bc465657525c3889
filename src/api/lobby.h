#pragma once

#include <deque>

#include "net/loop.h"

namespace drover::api {

// Where requests wait for the loop's thread. They get it for a few milliseconds at a time, and in
// between it reads every heartbeat that has come. So no number of them makes a node look dead.
class Lobby {
 public:
  static constexpr Duration kLongestWait = 10s;

  explicit Lobby(net::Loop& loop) : loop_(loop) {}

  // Whether the first in line has waited too long for more to be let in.
  [[nodiscard]] bool is_full() const;
  void enter(net::Callback work);

 private:
  void serve();

  net::Loop& loop_;
  std::deque<std::pair<Duration, net::Callback>> line_;  // Each with the time that it came.
  bool is_serving_ = false;
};

}  // namespace drover::api
