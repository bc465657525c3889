#pragma once

#include "base/durable/gate.h"
#include "base/metrics.h"
#include "io/net/loop.h"
#include "io/store/store.h"

namespace drover::store {

// Runs a durable::Gate against a store, with the commits on a thread of their own.
class Committer {
 public:
  enum class OnFailure : std::uint8_t {
    kRetry,    // Keep the writes, and try again until they are stored.
    kAbandon,  // Drop them: the owner reloads.
  };

  Committer(net::Loop& loop, std::shared_ptr<Store> store, OnFailure policy,
            std::function<void(const Error&)> on_failure);

  void write(durable::Batch batch);
  void write_later(durable::Gate::Encode encode);
  [[nodiscard]] durable::Gate& gate() { return gate_; }
  [[nodiscard]] const Histogram& times() const { return times_; }
  // Runs `job` on the thread, after the commit that is under way.
  void use_store(std::function<Status(Store&)> job, std::function<void(const Status&)> done);

 private:
  void commit_next();
  void settle(const Status& status, durable::Batch& batch);

  std::shared_ptr<Store> store_;
  // Lets a late result see that the committer has been destroyed.
  std::shared_ptr<bool> is_alive_ = std::make_shared<bool>(true);
  OnFailure policy_;
  std::function<void(const Error&)> on_failure_;
  durable::Gate gate_;
  Histogram times_;
  net::Timer retry_;
  net::Worker worker_;  // Last, so that it is joined before the store closes.
};

}  // namespace drover::store
