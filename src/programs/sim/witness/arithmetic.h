#pragma once

// The manual's rules, worked out a second time. If the witness called the product's functions for
// these, it would share their mistakes.

#include <optional>

#include "model/capacity.h"
#include "model/job.h"
#include "model/node.h"
#include "model/taint.h"

namespace drover::sim {

// A task is signalled only after those with a lower rank have exited.
int stop_rank(const model::Task& task);
bool is_poststop(const model::Task& task);
// Whether the task is neither a sidecar nor a `poststop` task.
bool does_the_work(const model::Task& task);

Duration grace_of(const model::Task& task, const model::Node& node);
// From the order to stop until the last SIGKILL, before any `poststop` task.
Duration stop_length(const model::Group& group, const model::Node& node);
// The most that a deadline may keep back, for `poststop` tasks.
Duration poststop_reserve(const model::Group& group, const model::Node& node);

// Requires: the group has a valid disruption budget.
int least_available(const model::Group& group);
// Empty if the group tolerates the taint for ever.
std::optional<Instant> eviction_time(const model::Group& group, const model::Taint& taint);
// The most that its tasks use at any one time.
model::Capacity peak_demand(const model::Group& group);

}  // namespace drover::sim
