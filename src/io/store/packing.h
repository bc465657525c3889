#pragma once

#include "base/durable/rows.h"
#include "base/result.h"

namespace drover::store {

// Rows as one value, compressed and checksummed.
std::string pack(bool is_whole, const durable::Batch& batch);
Result<durable::Update> unpack(std::string_view bytes);

}  // namespace drover::store
