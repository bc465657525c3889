#pragma once

// A server's whole state as one file, whatever its store:
//
//   drover snapshot 1
//   SHA-256 of the rest, in hexadecimal
//   when and by which version it was saved, and its rows, in the encoding of base/codec.h

#include "core/protocol/stored.h"

namespace drover::server {

constexpr std::size_t kMaxSnapshotSize = 1U << 30U;

struct Snapshot {
  Instant saved_at{};
  std::string saved_by;
  cluster::Counters counters;
  std::vector<cluster::Record> records;
};

std::string write_snapshot(const Snapshot& snapshot);
Result<Snapshot> read_snapshot(std::string_view bytes);

}  // namespace drover::server
