#pragma once

#include "api/call.h"
#include "cluster/state/state.h"

namespace drover::api {

// One record of a list that can be paged and filtered.
struct Entry {
  model::Index order;  // Lists are sorted by this, then by name. 0 in one sorted by name alone.
  std::string name;
  std::function<void(JsonWriter&)> write;
  std::function<void(JsonWriter&)> write_for_filter{};  // If filters see more than the list shows.
};

// Writes the page that `filter`, `per_page`, `next_token` and `reverse` ask for.
Status write_page(Call& call, std::vector<Entry> entries, JsonWriter& out);

// The records whose ids begin with `prefix`, in id order.
cluster::Refs<cluster::Alloc> allocs_with_prefix(const cluster::State& state,
                                                 const std::string& prefix);
cluster::Refs<cluster::Eval> evals_with_prefix(const cluster::State& state,
                                               const std::string& prefix);
cluster::Refs<cluster::NodeRecord> nodes_with_prefix(const cluster::State& state,
                                                     const std::string& prefix);
// `namespace_name` may be "*".
cluster::Refs<cluster::JobRecord> jobs_with_prefix(const cluster::State& state,
                                                   const std::string& namespace_name,
                                                   const std::string& prefix);

}  // namespace drover::api
