#pragma once

#include "core/hooks/calls.h"
#include "programs/cloud/aws/account.h"

namespace drover::cloud::aws {

// A group's termination hook.
struct Hook {
  std::string name;
  std::string target;  // An ARN, or nothing.
  std::string role;
  hooks::Terms terms;

  [[nodiscard]] bool notifies_a_queue() const { return contains(target, ":sqs:"); }
  [[nodiscard]] bool notifies(const std::string& queue) const {
    return notifies_a_queue() && target.ends_with(":" + queue);
  }
};
using Hooks = std::vector<Hook>;

// Thread-safe.
class AutoScaling {
 public:
  explicit AutoScaling(Account& account) : account_(account) {}

  Status heartbeat(const hooks::Notice& hook);
  Status complete(const hooks::Complete& call);
  // The group's termination hooks, from a cached answer if that is at most `age` old.
  Result<Hooks> hooks_of(const std::string& group, Duration age);
  Result<hooks::Terms> terms_of(const hooks::Notice& hook);
  Status put_hook(const std::string& group, const Hook& hook);

  // An instance that a termination hook may be holding.
  struct Waiter {
    std::string instance;
    bool returns_to_pool = false;
  };
  // The waiters of every group that has an instance, by group name.
  using Survey = std::map<std::string, std::vector<Waiter>>;
  Result<Survey> survey();
  // Queries about different instances are batched into a few calls. Only one thread at a time may
  // call this.
  Result<hooks::PoolState> pool_state_of(const std::string& instance, Instant asked_at);

 private:
  struct Known {
    Hooks hooks;
    Instant at;
  };

  Account& account_;
  std::mutex mutex_;
  std::map<std::string, Known> groups_;
  struct Pooled {
    Instant asked_at{};
    Instant read_at{};
    hooks::PoolState state = hooks::PoolState::kPooled;
  };
  std::map<std::string, Pooled> pooled_;
};

}  // namespace drover::cloud::aws
