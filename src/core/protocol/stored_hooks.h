#pragma once

// The stored form of the hook handler's records. Row 0 holds the format version.

#include "base/durable/rows.h"
#include "core/hooks/termination.h"

namespace drover::protocol {

durable::Batch encode_changes(const hooks::Output& output);
Result<std::vector<hooks::Record>> decode_hooks(const durable::Rows& rows);

}  // namespace drover::protocol
