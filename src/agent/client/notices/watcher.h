#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/client/notices/source.h"
#include "io/net/loop.h"

namespace drover::client {

// Asks a cloud for its notices once a second, on a thread of its own.
class NoticeWatcher {
 public:
  struct Listener {
    // Returns the id of a notice for whose event the machine is ready, if there is one.
    std::function<std::optional<std::string>(const NoticeSource::Reading&)> hear;
    // Told why reading the notices keeps failing, and told "" once it works again.
    std::function<void(const std::string&)> troubled;
  };

  // Requires: `cloud` is "aws", "gcp" or "azure".
  NoticeWatcher(net::Loop& loop, std::string_view cloud, Listener listener);
  NoticeWatcher(const NoticeWatcher&) = delete;
  NoticeWatcher& operator=(const NoticeWatcher&) = delete;
  ~NoticeWatcher() { is_closing_.raise(); }

 private:
  void poll();
  void take(const NoticeSource::Reading& reading);

  os::Flag is_closing_;
  std::unique_ptr<NoticeSource> source_;
  Listener listener_;
  std::string trouble_;
  int failures_ = 0;  // Counts consecutive failures.
  net::Timer next_poll_;
  net::Worker worker_;
};

}  // namespace drover::client
