#pragma once

#include "model/catalog.h"

namespace drover::node {

// What servers have last said of the things that this node's templates read. It is never stored,
// and stands while they are away.
struct Answers {
  struct Entry {
    std::shared_ptr<const model::Answer> answer;
    std::uint64_t edition;  // In which it last changed.
  };

  std::map<model::Query, Entry> entries;
  std::uint64_t edition = 0;
};

}  // namespace drover::node
