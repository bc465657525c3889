#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace drover::durable {

// What a store holds: bytes under integer keys.
using Rows = std::map<std::uint64_t, std::string>;
constexpr std::uint64_t kHeaderRow = 0;  // This row names the format of the other rows.
// One atomic change to the rows. A value of nullopt deletes its row.
using Batch = std::map<std::uint64_t, std::optional<std::string>>;

// What has become of a store's rows since a reader last looked.
struct Update {
  bool is_whole = false;  // If set, `batch` replaces all rows.
  Batch batch;

  void add(Update later) {
    if (later.is_whole) *this = {true, {}};
    for (auto& [key, value] : later.batch) {
      if (value || !is_whole)
        batch[key] = std::move(value);
      else
        batch.erase(key);
    }
  }
};

}  // namespace drover::durable
