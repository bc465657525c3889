#pragma once

#include "model/alloc.h"

namespace drover::cluster {

// Each is empty if nothing says that the allocation will be healthy.

// Since when its tasks have run and, unless `health_check` says otherwise, its checks have passed.
std::optional<Instant> up_since(const model::Alloc& alloc,
                                std::string_view health_check = "checks");
// When it is, or will be, healthy for a move or a budget: by the group's `migrate` block.
std::optional<Instant> healthy_at(const model::Alloc& alloc, const model::Group& group);
// The same for an update, by its `update` block. Requires: it has one.
std::optional<Instant> proven_at(const model::Alloc& alloc, const model::Group& group);

// Whether its node says that it serves nobody. Then stopping it takes nothing from a budget.
bool is_known_to_be_down(const model::Alloc& alloc, const model::Group& group);

}  // namespace drover::cluster
