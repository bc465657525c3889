#pragma once

#include "base/result.h"
#include "protocol/rows.h"

namespace drover::store {

// Rows as one value, compressed and checksummed.
std::string pack(bool is_whole, const protocol::Batch& batch);
Result<protocol::Update> unpack(std::string_view bytes);

}  // namespace drover::store
