#pragma once

#include <set>
#include <vector>

#include "base/durable/rows.h"
#include "base/time.h"

namespace drover::sim {

// Stands in for etcd: a journal, and one lease.
struct Quorum {
  static constexpr Duration kTtl = 3s;

  bool is_lost = false;
  std::set<std::string> cut_off;  // The servers that cannot reach it.
  std::vector<durable::Batch> journal;
  std::uint64_t term = 0;
  Instant expires_at{};

  [[nodiscard]] bool answers(const std::string& server) const {
    return !is_lost && !cut_off.contains(server);
  }
};

}  // namespace drover::sim
