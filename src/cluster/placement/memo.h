#pragma once

#include "cluster/state/sites.h"

namespace drover::cluster {

// Remembers an answer about nodes: once for each kind, or for each node if it can differ within
// one.
template <class T>
class Memo {
 public:
  Memo(const Sites& sites, bool per_node)
      : sites_(&sites),
        per_node_(per_node),
        answers_(per_node ? sites.size() : sites.kind_limit()) {}

  const T& get(Row row, auto work_out) {
    const Site& site = (*sites_)[row];
    std::optional<T>& answer = answers_[per_node_ ? row : site.kind];
    if (!answer) answer = work_out(*site.record);
    return *answer;
  }

 private:
  const Sites* sites_;
  bool per_node_;
  std::vector<std::optional<T>> answers_;
};

}  // namespace drover::cluster
