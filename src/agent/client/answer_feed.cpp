#include "agent/client/answer_feed.h"

#include <poll.h>

namespace drover::client {

void AnswerFeed::publish(Answers shared) {
  const std::scoped_lock lock(mutex_);
  shared_ = std::move(shared);
  for (const auto& [holder, is_outdated] : waiting_) is_outdated->raise();
}

void AnswerFeed::publish(const node::Holder& holder, Answers credentials) {
  const std::scoped_lock lock(mutex_);
  credentials_.erase(holder);
  if (credentials != nullptr) credentials_[holder] = std::move(credentials);
  for (auto [entry, end] = waiting_.equal_range(holder); entry != end; ++entry)
    entry->second->raise();
}

AnswerFeed::Answers AnswerFeed::of(const node::Holder& holder) const {
  const std::scoped_lock lock(mutex_);
  const Answers* own = lookup(credentials_, holder);
  return node::with_credentials(shared_, own == nullptr ? nullptr : *own);
}

Status AnswerFeed::await(const node::Holder& holder, const os::Flag& called_off,
                         const std::function<Result<bool>(const node::Answers&)>& attempt) const {
  Result<bool> is_done = false;
  while (is_done && !*is_done) {
    const os::Flag is_outdated;
    std::unique_lock lock(mutex_);
    const auto place = waiting_.emplace(holder, &is_outdated);
    lock.unlock();
    is_done = attempt(*of(holder));
    if (is_done && !*is_done)
      is_done = os::Patience{.cancel = &called_off}.await(is_outdated.fd(), POLLIN).map([] {
        return false;
      });
    lock.lock();
    waiting_.erase(place);
  }
  return is_done.map([](bool) {});
}

}  // namespace drover::client
