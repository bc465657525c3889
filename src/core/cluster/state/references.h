#pragma once

#include <vector>

#include "base/result.h"
#include "core/cluster/state/records.h"

namespace drover::cluster {

// Whether a whole store has every record that another one needs. No State can be made otherwise.
Status check_references(const std::vector<Record>& records);

}  // namespace drover::cluster
