#include "api/lobby.h"

#include "os/system.h"

namespace drover::api {

bool Lobby::is_full() const {
  return !line_.empty() && os::time_since_boot() - line_.front().first > kLongestWait;
}

void Lobby::enter(net::Callback work) {
  line_.emplace_back(os::time_since_boot(), std::move(work));
  if (!std::exchange(is_serving_, true)) loop_.post([this] { serve(); });
}

void Lobby::serve() {
  constexpr Duration kSlice = 5ms;
  for (const Duration end = os::time_since_boot() + kSlice;
       !line_.empty() && os::time_since_boot() < end;) {
    const net::Callback work = std::move(line_.front().second);
    line_.pop_front();
    work();
  }
  is_serving_ = !line_.empty();
  if (is_serving_) loop_.post([this] { serve(); });
}

}  // namespace drover::api
