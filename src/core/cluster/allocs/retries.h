#pragma once

#include "model/alloc.h"

namespace drover::cluster {

// brake: charges a failure to the slot's `retries`, by adding the one that is to follow it. False
// if the policy allows no more.
bool add_retry(std::vector<model::Retry>& retries, const model::ReschedulePolicy& policy,
               const model::Alloc& failed, Instant now);

}  // namespace drover::cluster
