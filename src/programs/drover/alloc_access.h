#pragma once

// What the commands that look into an allocation share.

#include "agent/api/types/allocs.h"
#include "agent/api/types/files.h"
#include "programs/cli/session.h"

namespace drover::cli {

// Under -job, the argument names a job, and its newest allocation is taken, a running one if any.
Result<std::string> choose_alloc(Session& session, const Invocation& invocation);
Result<std::string> newest_alloc(Session& session, const std::string& job,
                                 const Invocation& invocation);
// Returns the task `named` or, if that is empty, the allocation's only task.
Result<std::string> choose_task(const types::Allocation& alloc, std::string named);

// Passes on each of a stream's JSON frames, which follow each other with no separator.
using FrameSink = std::function<void(const types::FileFrame& frame, std::string_view data)>;
Status read_frames(const Session& session, const std::string& path, const StringMap& query,
                   const FrameSink& sink);
// Adds to `query` where -tail, -n or -c say to begin.
Status aim_at_tail(const Session& session, const std::string& path, StringMap& query,
                   const Invocation& invocation);

}  // namespace drover::cli
