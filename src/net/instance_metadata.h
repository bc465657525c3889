#pragma once

#include "base/result.h"

namespace drover::net {

// Asks AWS's instance metadata service, version 2, for a path below /latest/meta-data/. Blocks for
// a few seconds at most.
Result<std::string> read_instance_metadata(const std::string& path);

}  // namespace drover::net
