#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "net/loop.h"

namespace drover::cloud {

// A few threads for one kind of blocking call, so that a party which hangs holds up no other.
// Destruction drops the jobs that have not begun.
class Lane {
 public:
  Lane(net::Loop& loop, std::size_t most_threads) : loop_(loop), most_threads_(most_threads) {}

  // Runs `job` on one of them, then passes its result to `done` on the loop.
  template <class Job, class Done>
  void run(Job job, Done done) {
    add([this, job = std::move(job), done = std::move(done)] {
      loop_.post([this, done, result = job()] {
        --unfinished_;
        done(result);
      });
    });
  }

  [[nodiscard]] std::size_t unfinished() const { return unfinished_; }

 private:
  void add(net::Callback job);
  void work(const std::stop_token& stop);

  net::Loop& loop_;
  std::size_t most_threads_;
  std::size_t unfinished_ = 0;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<net::Callback> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace drover::cloud
