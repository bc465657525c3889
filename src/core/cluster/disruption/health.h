#pragma once

#include "model/alloc.h"

namespace drover::cluster {

// The functions that return a time return nothing if the allocation is not on course to be healthy.

// Since when its tasks have run and, unless `health_check` says otherwise, its checks have passed.
std::optional<Instant> up_since(const model::Alloc& alloc,
                                std::string_view health_check = "checks");
// When the allocation is or will be healthy for a move or a budget, by its `migrate` block.
std::optional<Instant> healthy_at(const model::Alloc& alloc, const model::Group& group);
// When the allocation is or will be healthy for an update. Requires: the group has an `update`
// block.
std::optional<Instant> proven_at(const model::Alloc& alloc, const model::Group& group);

// Whether the node reports that the allocation is not serving. Stopping such an allocation takes
// nothing from a budget.
bool is_known_to_be_down(const model::Alloc& alloc, const model::Group& group);

}  // namespace drover::cluster
