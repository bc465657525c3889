#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace drover::protocol {

// What a store holds: bytes under integer keys.
using Rows = std::map<std::uint64_t, std::string>;
// One atomic change to them. An empty value deletes its row.
using Batch = std::map<std::uint64_t, std::optional<std::string>>;

}  // namespace drover::protocol
