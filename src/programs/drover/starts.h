#pragma once

#include <set>

#include "agent/api/types/allocs.h"
#include "base/time.h"
#include "programs/cli/session.h"

namespace drover::cli {

// Tells of pulls, downloads and starts that fail. It says each thing once, however many
// allocations it is true of.
class StartNarrator {
 public:
  explicit StartNarrator(bool verbose);

  void hear(const types::AllocationStub& alloc, const std::string& task,
            const types::TaskState& state);
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool is_silent() const;

 private:
  bool verbose_;
  bool has_failed_ = false;
  std::set<std::pair<std::string, std::string>> said_;
  Duration last_news_;
};

// Prints the pulls and downloads of the allocations that an evaluation has placed, until their
// tasks have started. Returns 1 at a start that fails. A job with nothing of the kind is not
// followed, nor one that has a deployment to be judged by.
ExitCode follow_starts(Session& session, const model::Job& job, const std::string& eval);

}  // namespace drover::cli
