// Requests about jobs.
#pragma once
#include "core/cluster/jobs/versions.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Requires: `spec` is valid. `check_index` must equal the job's modify index, or 0 if it is new.
Result<Receipt> register_job(Cluster& cluster, model::Job spec,
                             std::optional<Submission> submission, std::optional<Index> check_index,
                             Instant now);
Result<Receipt> revert_job(Cluster& cluster, const model::JobKey& key, std::uint64_t version,
                           std::optional<std::uint64_t> check_version, Instant now);

// The caller fills in the event's group and the fields that the request supplies.
Result<Receipt> scale_job(Cluster& cluster, const model::JobKey& key, ScaleEvent event,
                          std::optional<Index> check_index, Instant now);
Receipt stop_job(Cluster& cluster, const model::JobKey& key, model::Urgency urgency, bool purge,
                 Instant now);

// Schedules a pass over the job. With `retry_now`, failed slots lose their back-off, and a failed
// deployment is tried again.
Result<Receipt> evaluate_job(Cluster& cluster, const model::JobKey& key, bool retry_now,
                             Instant now);

// Stops the allocation, and has its slot filled again.
Result<Receipt> stop_alloc(Cluster& cluster, Uuid id, model::Urgency urgency, Instant now);

// budget: whether a stop_alloc() at this moment would fit. The error is a kConflict.
Status check_budget(const State& state, Uuid id, Instant now);

}  // namespace drover::cluster
