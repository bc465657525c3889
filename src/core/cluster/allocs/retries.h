#pragma once

#include "model/alloc.h"

namespace drover::cluster {

// brake: charges a failure to a slot by appending the next retry to `retries`. False if the policy
// allows no more.
bool add_retry(std::vector<model::Retry>& retries, const model::ReschedulePolicy& policy,
               const model::Alloc& failed, Instant now);

}  // namespace drover::cluster
