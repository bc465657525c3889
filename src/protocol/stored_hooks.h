#pragma once

// The stored form of the hook handler's records. Row 0 holds the format version.

#include "hooks/termination.h"
#include "protocol/rows.h"

namespace drover::protocol {

Batch encode_changes(const hooks::Output& output);
Result<std::vector<hooks::Record>> decode_hooks(const Rows& rows);

}  // namespace drover::protocol
