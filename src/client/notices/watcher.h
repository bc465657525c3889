#pragma once

#include <functional>
#include <memory>
#include <string>

#include "client/notices/source.h"
#include "net/loop.h"

namespace drover::client {

// Asks a cloud for its notices once a second, on a thread of its own.
class NoticeWatcher {
 public:
  // Returns whether the machine is ready for the notices' events.
  using Listener = std::function<bool(const NoticeSource::Reading&)>;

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
  net::Timer next_poll_;
  net::Worker worker_;
};

}  // namespace drover::client
