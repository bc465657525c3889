#pragma once

#include <functional>
#include <memory>

#include "base/time.h"
#include "io/os/fd.h"

namespace boost::asio {
class io_context;
}  // namespace boost::asio

namespace drover::net {

using Callback = std::function<void()>;

// The event loop. Every callback runs on the thread that calls run(), and none runs after the
// Timer or Watch that asked for it is gone. Only post() may be called from other threads.
class Loop {
 public:
  Loop();
  ~Loop();

  void run();
  void stop();
  void post(Callback callback);
  // Queues one of what may be thousands of callbacks. They run in order, a few milliseconds at a
  // time, with other events in between.
  void defer(Callback callback);
  void after(Duration delay, Callback callback);  // Cannot be called off: see Timer.
  void on_signal(int signal, Callback callback);
  [[nodiscard]] boost::asio::io_context& context();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

class Timer {
 public:
  explicit Timer(Loop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  // Replaces the callback that was waiting, if any.
  void after(Duration delay, Callback callback);
  void cancel();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

// Rings once at the earliest of the times that were asked for since it last rang.
class Alarm {
 public:
  Alarm(Loop& loop, Callback ring) : timer_(loop), ring_(std::move(ring)) {}

  void within(Duration delay);

 private:
  Timer timer_;
  Callback ring_;
  std::optional<std::chrono::steady_clock::time_point> due_;
};

// Owns one end of a pipe, and calls back once when the other end is closed.
class Watch {
 public:
  Watch(Loop& loop, os::Fd fd, Callback on_hangup);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  [[nodiscard]] int fd() const;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

// Threads for work that may block. With one, jobs run in order. Destruction waits for those that
// have begun.
class Worker {
 public:
  enum class AtEnd : std::uint8_t { kFinishAll, kDropWaiting };

  explicit Worker(Loop& loop, std::size_t threads = 1, AtEnd at_end = AtEnd::kFinishAll);
  ~Worker();

  [[nodiscard]] std::size_t unfinished() const;

  void run(Callback job);

  // Runs `job` on a thread, then passes its result to `done` on the loop.
  template <class Job, class Done>
  void run(Job job, Done done) {
    run([&loop = loop_, job = std::move(job), done = std::move(done)]() mutable {
      auto result = std::make_shared<decltype(job())>(job());
      loop.post([done = std::move(done), result = std::move(result)] { done(std::move(*result)); });
    });
  }

 private:
  struct Impl;
  Loop& loop_;
  std::unique_ptr<Impl> impl_;
};

// Like Worker, but each job gets its own thread. Use it for jobs that may wait for a long time.
class BlockingTasks {
 public:
  explicit BlockingTasks(Loop& loop);
  ~BlockingTasks();

  template <class Job, class Done>
  void run(Job job, Done done) {
    start([job = std::move(job), done = std::move(done)]() mutable -> Callback {
      auto result = std::make_shared<decltype(job())>(job());
      return [done = std::move(done), result = std::move(result)] { done(std::move(*result)); };
    });
  }

 private:
  // The job returns what to do on the loop.
  void start(std::function<Callback()> job);

  struct Impl;
  Loop& loop_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace drover::net
