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
  std::shared_ptr<const Answers> shared{};  // Set where `entries` are one task's credentials.

  // Null if the query has no answer yet.
  [[nodiscard]] const Entry* find(const model::Query& query) const {
    return lookup(shared == nullptr || query.is_credential() ? entries : shared->entries, query);
  }
};

// All that one task can read. `credentials` may be null.
inline std::shared_ptr<const Answers> with_credentials(
    std::shared_ptr<const Answers> shared, const std::shared_ptr<const Answers>& credentials) {
  if (credentials == nullptr) return shared;
  const std::uint64_t edition = std::max(shared->edition, credentials->edition);
  return std::make_shared<const Answers>(Answers{credentials->entries, edition, std::move(shared)});
}

}  // namespace drover::node
