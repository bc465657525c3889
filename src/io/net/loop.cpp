#include "io/net/loop.h"

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <deque>
#include <list>
#include <map>
#include <thread>

namespace drover::net {

namespace asio = boost::asio;
using boost::system::error_code;

struct Loop::Impl {
  // The handlers that the context destroys may still defer work, so this must outlive it.
  bool is_closing = false;

  asio::io_context context{1};
  asio::signal_set signals{context};
  std::map<int, Callback> handlers;
  std::deque<Callback> deferred;

  void run_deferred() {
    const auto end = std::chrono::steady_clock::now() + 2ms;
    while (!deferred.empty() && std::chrono::steady_clock::now() < end) {
      deferred.front()();
      deferred.pop_front();
    }
    if (!deferred.empty()) asio::post(context, [this] { run_deferred(); });
  }

  void await_signal() {
    signals.async_wait([this](error_code error, int signal) {
      if (error) return;
      handlers.at(signal)();
      await_signal();
    });
  }
};

Loop::Loop() : impl_(std::make_unique<Impl>()) { impl_->await_signal(); }
Loop::~Loop() { impl_->is_closing = true; }

void Loop::run() { impl_->context.run(); }
void Loop::stop() { impl_->context.stop(); }
void Loop::post(Callback callback) { asio::post(impl_->context, std::move(callback)); }
asio::io_context& Loop::context() { return impl_->context; }

void Loop::defer(Callback callback) {
  if (impl_->is_closing) return;
  impl_->deferred.push_back(std::move(callback));
  if (impl_->deferred.size() == 1) post([this] { impl_->run_deferred(); });
}

void Loop::after(Duration delay, Callback callback) {
  const auto timer = std::make_shared<asio::steady_timer>(impl_->context, delay);
  timer->async_wait([timer, callback = std::move(callback)](error_code) { callback(); });
}

void Loop::on_signal(int signal, Callback callback) {
  impl_->handlers[signal] = std::move(callback);
  impl_->signals.add(signal);
}

struct Timer::Impl {
  explicit Impl(Loop& loop) : timer(loop.context()) {}
  asio::steady_timer timer;
  // Identifies the current wait, since Asio cannot cancel one that has just expired.
  std::uint64_t setting = 0;
};

Timer::Timer(Loop& loop) : impl_(std::make_shared<Impl>(loop)) {}
Timer::~Timer() = default;

void Timer::after(Duration delay, Callback callback) {
  impl_->timer.expires_after(delay);
  impl_->timer.async_wait([weak = std::weak_ptr(impl_), setting = ++impl_->setting,
                           callback = std::move(callback)](error_code) {
    const auto impl = weak.lock();
    if (impl && impl->setting == setting) callback();
  });
}

void Timer::cancel() {
  ++impl_->setting;
  impl_->timer.cancel();
}

void Alarm::within(Duration delay) {
  const auto due = std::chrono::steady_clock::now() + delay;
  if (due_ && *due_ <= due) return;
  due_ = due;
  timer_.after(delay, [this] {
    due_.reset();
    ring_();
  });
}

struct Watch::Impl {
  Impl(Loop& loop, os::Fd fd) : descriptor(loop.context(), fd.release()) {}
  asio::posix::stream_descriptor descriptor;
};

Watch::Watch(Loop& loop, os::Fd fd, Callback on_hangup)
    : impl_(std::make_shared<Impl>(loop, std::move(fd))) {
  impl_->descriptor.async_wait(
      asio::posix::descriptor_base::wait_error,
      [weak = std::weak_ptr(impl_), callback = std::move(on_hangup)](error_code) {
        if (!weak.expired()) callback();
      });
}

Watch::~Watch() = default;
int Watch::fd() const { return impl_->descriptor.native_handle(); }

struct Worker::Impl {
  Impl(std::size_t threads, AtEnd its_end) : at_end(its_end), pool(threads) {}

  AtEnd at_end;
  std::atomic<std::size_t> unfinished = 0;
  asio::thread_pool pool;
};

Worker::Worker(Loop& loop, std::size_t threads, AtEnd at_end)
    : loop_(loop), impl_(std::make_unique<Impl>(threads, at_end)) {}

Worker::~Worker() {
  if (impl_->at_end == AtEnd::kDropWaiting) impl_->pool.stop();
  impl_->pool.join();
}

std::size_t Worker::unfinished() const { return impl_->unfinished; }

void Worker::run(Callback job) {
  ++impl_->unfinished;
  asio::post(impl_->pool, [impl = impl_.get(), job = std::move(job)] {
    job();
    --impl->unfinished;
  });
}

struct BlockingTasks::Impl {
  std::list<std::jthread> threads;
};

BlockingTasks::BlockingTasks(Loop& loop) : loop_(loop), impl_(std::make_unique<Impl>()) {}
BlockingTasks::~BlockingTasks() = default;

void BlockingTasks::start(std::function<Callback()> job) {
  const auto entry = impl_->threads.emplace(impl_->threads.end());
  try {
    *entry = std::jthread([this, entry, job] {
      loop_.post([this, entry, done = job()] {
        impl_->threads.erase(entry);
        done();
      });
    });
  } catch (const std::system_error&) {  // The machine is out of threads, for now.
    impl_->threads.erase(entry);
    loop_.after(100ms, [this, job = std::move(job)] { start(job); });
  }
}

}  // namespace drover::net
