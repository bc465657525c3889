#pragma once

#include "model/job.h"
#include "programs/sim/script/clause.h"

namespace drover::sim {

// Scripts leave out "node.kubernetes.io/".
std::string taint_key(const std::string& name);

// The job of a `run` line: its first clause is for the job and its one group, and each other one is
// a task. It goes through the real job file reader, for its defaults and validation.
Result<model::Job> job_from(const std::vector<Clause>& clauses);

}  // namespace drover::sim
