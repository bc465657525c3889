#include "agent/client/notices/watcher.h"

#include "base/check.h"
#include "io/os/log.h"

namespace drover::client {

namespace {

std::unique_ptr<NoticeSource> notices_of(std::string_view cloud, const os::Flag& cancel) {
  if (cloud == "aws") return aws_notices(cancel);
  if (cloud == "gcp") return gcp_notices(cancel);
  CHECK(cloud == "azure");
  return azure_notices(cancel);
}

}  // namespace

NoticeWatcher::NoticeWatcher(net::Loop& loop, std::string_view cloud, Listener listener)
    : source_(notices_of(cloud, is_closing_)),
      listener_(std::move(listener)),
      next_poll_(loop),
      worker_(loop) {
  log::info("watching the termination notices of {}", cloud);
  poll();
}

void NoticeWatcher::poll() {
  worker_.run([this] { return source_->read(); }, std::bind_front(&NoticeWatcher::take, this));
}

void NoticeWatcher::take(const NoticeSource::Reading& reading) {
  const std::string trouble = reading.status ? "" : reading.status.error().message;
  if (std::exchange(trouble_, trouble) != trouble) {
    if (reading.status) log::info("termination notices can be read again");
    if (!reading.status)
      log::warn("cannot read termination notices, and will go on trying: {}", trouble);
  }
  constexpr int kFailuresThatPass = 3;
  failures_ = reading.status ? 0 : std::min(failures_ + 1, kFailuresThatPass + 1);
  if (failures_ == 0 || failures_ == kFailuresThatPass) listener_.troubled(trouble);
  if (const std::optional<std::string> id = listener_.hear(reading)) {
    worker_.run([this, id] {
      if (const Status done = source_->acknowledge(*id); !done)
        log::warn("cannot acknowledge the termination notice: {}", done.error().message);
    });
  }
  next_poll_.after(1s, [this] { poll(); });
}

}  // namespace drover::client
