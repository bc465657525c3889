#include "cloud/lane.h"

namespace drover::cloud {

void Lane::add(net::Callback job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  if (threads_.size() < std::min(++unfinished_, most_threads_))
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  has_job_.notify_one();
}

void Lane::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_job_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const net::Callback job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    lock.lock();
  }
}

}  // namespace drover::cloud
