#pragma once

#include <mutex>

#include "agent/drivers/task/start.h"

namespace drover::client {

// Passes the core's answers on to the threads that ready runs.
class AnswerFeed {
 public:
  struct Edition {
    std::shared_ptr<const node::Answers> answers = std::make_shared<const node::Answers>();
    os::Flag is_outdated{};
  };

  void publish(std::shared_ptr<const node::Answers> answers);
  [[nodiscard]] std::shared_ptr<const Edition> latest() const;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Edition> latest_ = std::make_shared<const Edition>();
};

// Templates with `env = true` also add to `environment`.

// Blocks until every template has the data that it reads. Each attempt is reported to `tell`.
Status render_for_start(const Start& start, const AnswerFeed& feed, const Strings& denied_functions,
                        const std::function<void(node::Rendered)>& tell,
                        node::Environment& environment);
node::Rendered render_again(const node::Render& order, const Strings& denied_functions,
                            const TaskFolder& folder, node::Environment& environment);

// Looks at the file that a query names.
model::Answer stamp_of_file(const os::Path& alloc_root, const model::Query& query);

}  // namespace drover::client
