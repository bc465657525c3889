// Takes subjects from the agenda, and brings each job into line with its specification.
#pragma once
#include "core/cluster/jobs/plan/plan.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Examining one node or record is one unit of effort.
constexpr std::size_t kEffortPerChange = 100;

void add_scheduler(Cluster& cluster);
PlanInput input_for(const Cluster& cluster, const JobRecord& job, Instant now);

// What the job's next pass would do, and wait for.
Plan foresee(const Cluster& cluster, const JobRecord& job, Instant now, const Explain& explain);

// Applies the plan, notes what the job then waits for, and returns the effort that all of it took.
std::size_t carry_out(Cluster& cluster, Plan plan, const JobRecord& job, std::string_view trigger);

// Whether the job is on the agenda, or will be put there for a change to the nodes.
bool is_due_for_pass(const Cluster& cluster, const JobRecord& job);

// Drops the scheduler's memory of a job whose record has been erased.
void forget_job(Cluster& cluster, Serial job);

}  // namespace drover::cluster
