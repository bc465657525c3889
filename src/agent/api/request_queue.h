#pragma once

#include <deque>

#include "io/net/loop.h"

namespace drover::api {

// Where requests wait for the loop's thread. They get it for a few milliseconds at a time, and in
// between it reads every heartbeat that has come. So no number of them makes a node look dead.
class RequestQueue {
 public:
  static constexpr Duration kLongestWait = 10s;

  explicit RequestQueue(net::Loop& loop) : loop_(loop) {}

  // Whether the first in line has waited too long for more to be let in.
  [[nodiscard]] bool is_full() const;
  void enter(net::Callback work) { join(arrivals_, std::move(work)); }
  // For a request that has had a turn: a query that wakes, or a list's next piece. These and new
  // ones are served in turn, so that no number of readers holds up a short request.
  void return_to(net::Callback work) { join(returns_, std::move(work)); }

 private:
  using Queue = std::deque<std::pair<Duration, net::Callback>>;  // Each with the time that it came.

  void join(Queue& line, net::Callback work);
  void serve();

  net::Loop& loop_;
  Queue arrivals_;
  Queue returns_;
  bool was_arrival_ = false;  // Of the last that was served.
  bool is_serving_ = false;
};

}  // namespace drover::api
