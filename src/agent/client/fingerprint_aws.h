#pragma once

#include "base/result.h"
#include "model/node.h"

namespace drover::client {

// Adds the instance's id and zone, from AWS's metadata service.
Status fingerprint_aws(model::Node& node);

}  // namespace drover::client
