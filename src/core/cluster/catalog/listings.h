#pragma once
#include "core/cluster/kernel/state.h"

namespace drover::cluster {

// The catalog is a view of the allocations that are wanted, so nothing in it can go stale.

model::Listing listing_of(model::Instance instance, const Alloc& alloc, const model::Job& job,
                          const model::Node& node);
// In order of allocation, ready or not.
std::vector<model::Listing> listings_of(const State& state, const std::string& namespace_name,
                                        const std::string& service);
// The services that have a ready instance, each with the tags of all its ready instances.
std::map<std::string, std::set<std::string>> services_in(const State& state,
                                                         const std::string& namespace_name);

model::Listing listing_of(model::Instance instance, const ReportedAlloc& alloc);

// An instance in the catalog, with nothing copied. It is valid until the state changes.
struct CatalogEntry {
  const model::Instance* instance;
  const model::JobKey* job;
  const Alloc* alloc;  // Exactly one of `alloc` and `reported` is null.
  const ReportedAlloc* reported;

  [[nodiscard]] const Strings& tags() const;
  [[nodiscard]] const std::string& group() const {
    return alloc == nullptr ? reported->group : alloc->slot.group;
  }
  [[nodiscard]] const Stamps& stamps() const {
    return alloc == nullptr ? reported->stamps : alloc->stamps;
  }
  [[nodiscard]] model::Listing listing(const State& state) const;
};

// In the order of their allocations' ids. The namespace may be model::kSharedCatalog.
std::vector<CatalogEntry> entries_of(const State& state, const std::string& namespace_name,
                                     const std::string& service);

}  // namespace drover::cluster
