#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "core/node/answers.h"
#include "core/node/credentials/records.h"
#include "io/os/flag.h"

namespace drover::client {

// Passes the core's answers on to the threads that ready runs.
class AnswerFeed {
 public:
  using Answers = std::shared_ptr<const node::Answers>;

  void publish(Answers shared);
  // With null, the task's credentials are forgotten.
  void publish(const node::Holder& holder, Answers credentials);

  // All that the task can read.
  [[nodiscard]] Answers of(const node::Holder& holder) const;
  // Calls `attempt` now, and again at each change that concerns the task, until it returns true.
  Status await(const node::Holder& holder, const os::Flag& called_off,
               const std::function<Result<bool>(const node::Answers&)>& attempt) const;

 private:
  mutable std::mutex mutex_;
  Answers shared_ = std::make_shared<const node::Answers>();
  std::map<node::Holder, Answers> credentials_;
  mutable std::multimap<node::Holder, const os::Flag*> waiting_;
};

}  // namespace drover::client
