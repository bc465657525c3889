#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/literal.h"

namespace drover {

// Counts how often a rare branch is reached, so that the simulator can show that it gets there. No
// decision reads a count.
struct Probe {
  explicit Probe(const char* label) : name(label) { all().push_back(this); }

  // Every probe in the program, reached or not.
  static std::vector<const Probe*>& all() {
    static std::vector<const Probe*> probes;
    return probes;
  }

  const char* name;
  std::atomic<std::uint64_t> hits = 0;
};

template <Literal Name>
inline Probe probe_named{Name.text.data()};

template <Literal Name>
void probe(bool is_reached = true) {
  if (is_reached) probe_named<Name>.hits.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace drover
