#include "agent/api/request_queue.h"

#include "io/os/system.h"

namespace drover::api {

bool RequestQueue::is_full() const {
  const auto is_overdue = [](const Queue& line) {
    return !line.empty() && os::time_since_boot() - line.front().first > kLongestWait;
  };
  return is_overdue(arrivals_) || is_overdue(returns_);
}

void RequestQueue::join(Queue& line, net::Callback work) {
  line.emplace_back(os::time_since_boot(), std::move(work));
  if (!std::exchange(is_serving_, true)) loop_.post([this] { serve(); });
}

void RequestQueue::serve() {
  constexpr Duration kSlice = 5ms;
  const auto has_work = [this] { return !arrivals_.empty() || !returns_.empty(); };
  for (const Duration end = os::time_since_boot() + kSlice;
       has_work() && os::time_since_boot() < end;) {
    was_arrival_ = returns_.empty() || (!arrivals_.empty() && !was_arrival_);
    Queue& line = was_arrival_ ? arrivals_ : returns_;
    const net::Callback work = std::move(line.front().second);
    line.pop_front();
    work();
  }
  is_serving_ = has_work();
  if (is_serving_) loop_.post([this] { serve(); });
}

}  // namespace drover::api
