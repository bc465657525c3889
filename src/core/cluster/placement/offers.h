#pragma once

#include <string>

#include "core/cluster/nodes/sites.h"
#include "model/job.h"

namespace drover::cluster {

// A driver, device or network that the group asks for and no node offers, as in "missing drivers:
// java". Empty if there is none. With no nodes at all, it is one that no node of this version could
// offer.
std::string unoffered(const Sites& sites, const model::Group& group);

}  // namespace drover::cluster
