#pragma once

#include "cluster/state/state.h"

namespace drover::cluster {

// The catalog is a view of the allocations that are wanted, so nothing in it can go stale.

model::Listing listing_of(model::Instance instance, const Alloc& alloc, const model::Job& job,
                          const model::Node& node);
// In order of allocation, ready or not.
std::vector<model::Listing> listings_of(const State& state, const std::string& namespace_name,
                                        const std::string& service);
// The services that have a ready instance, each with the tags of all those.
std::map<std::string, std::set<std::string>> services_in(const State& state,
                                                         const std::string& namespace_name);

}  // namespace drover::cluster
