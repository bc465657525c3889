#pragma once

#include <deque>

#include "io/net/loop.h"

namespace drover::api {

// Queues requests for the loop's thread. They run for a few milliseconds at a time, and the loop
// reads pending heartbeats in between, so a flood of requests cannot make a node look dead.
class RequestQueue {
 public:
  static constexpr Duration kLongestWait = 10s;

  explicit RequestQueue(net::Loop& loop) : loop_(loop) {}

  // Whether the oldest request has waited so long that new ones must be refused.
  [[nodiscard]] bool is_full() const;
  void enter(net::Callback work) { join(arrivals_, std::move(work)); }
  // Queues a request that has run before: a blocking query that wakes, or a list's next piece.
  // These alternate with new requests, so that many readers cannot hold up a short request.
  void return_to(net::Callback work) { join(returns_, std::move(work)); }

 private:
  // Each entry has the time at which it was queued.
  using Queue = std::deque<std::pair<Duration, net::Callback>>;

  void join(Queue& line, net::Callback work);
  void serve();

  net::Loop& loop_;
  Queue arrivals_;
  Queue returns_;
  bool was_arrival_ = false;  // Whether the request served last came from `arrivals_`.
  bool is_serving_ = false;
};

}  // namespace drover::api
