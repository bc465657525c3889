#pragma once

#include "model/catalog.h"

namespace drover::node {

// The latest answers from servers to this node's template queries. They are never stored, and stay
// in use while no server is reachable.
struct Answers {
  struct Entry {
    std::shared_ptr<const model::Answer> answer;
    std::uint64_t edition;  // The edition in which the answer last changed.
  };

  std::map<model::Query, Entry> entries;
  std::uint64_t edition = 0;
};

}  // namespace drover::node
