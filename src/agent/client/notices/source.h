#pragma once

#include <memory>
#include <vector>

#include "base/result.h"
#include "io/os/flag.h"
#include "model/termination_notice.h"

namespace drover::client {

// One cloud's notices about this machine. Calls block, and come from one thread.
class NoticeSource {
 public:
  struct Reading {
    std::vector<model::TerminationNotice> notices;
    Status status;  // After an error, `notices` may be incomplete.
  };

  virtual ~NoticeSource() = default;

  virtual Reading read() = 0;
  // Lets a notice's event go ahead early, where the cloud can do that.
  virtual Status acknowledge(const std::string& /*id*/) { return {}; }
};

// Raising `cancel` interrupts the blocking calls of these sources.
std::unique_ptr<NoticeSource> aws_notices(const os::Flag& cancel);
std::unique_ptr<NoticeSource> gcp_notices(const os::Flag& cancel);
std::unique_ptr<NoticeSource> azure_notices(const os::Flag& cancel);

}  // namespace drover::client
