// The answers to templates' queries.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// silence: a variable that cannot be decrypted gives an error, never an empty answer.
Result<model::Answer> answer_to(const Cluster& cluster, const model::Query& query);

}  // namespace drover::cluster
