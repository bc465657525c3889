// The answers to templates' queries.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// silence: a variable that cannot be opened has no answer, rather than an empty one.
Result<model::Answer> answer_to(const Cluster& cluster, const model::Query& query);

}  // namespace drover::cluster
