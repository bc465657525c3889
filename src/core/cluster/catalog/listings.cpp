#include "core/cluster/catalog/listings.h"

namespace drover::cluster {

model::Listing listing_of(model::Instance instance, const Alloc& alloc, const model::Job& job,
                          const model::Node& node) {
  return {std::move(instance), alloc.id, node.id,         node.name,
          node.datacenter,     job.id,   alloc.slot.group};
}

model::Listing listing_of(model::Instance instance, const ReportedAlloc& alloc) {
  return {std::move(instance), alloc.id,     alloc.node, alloc.node_name,
          alloc.datacenter,    alloc.job.id, alloc.group};
}

const Strings& CatalogEntry::tags() const {
  const bool is_canary = alloc != nullptr && alloc->trial.is_canary;
  return is_canary && !instance->canary_tags.empty() ? instance->canary_tags : instance->tags;
}

model::Listing CatalogEntry::listing(const State& state) const {
  if (alloc == nullptr) return listing_of(*instance, *reported);
  return listing_of(alloc->as_listed(*instance), *alloc, state.version(alloc->version)->spec,
                    state.node(alloc->node)->node);
}

std::vector<CatalogEntry> entries_of(const State& state, const std::string& namespace_name,
                                     const std::string& service) {
  std::vector<CatalogEntry> entries;
  const std::set<Uuid>* providers = lookup(state.providers(), service);
  if (providers == nullptr) return entries;
  const bool is_shared = namespace_name == model::kSharedCatalog;
  for (const Uuid id : *providers) {
    const Alloc* alloc = state.alloc(id).get();
    const ReportedAlloc* reported = alloc == nullptr ? state.reported_alloc(id).get() : nullptr;
    const model::JobKey& job = alloc == nullptr ? reported->job : state.job(alloc->slot.job)->key;
    if (job.namespace_ != namespace_name && !is_shared) continue;
    for (const model::Instance& instance :
         alloc == nullptr ? reported->services : alloc->services) {
      if (instance.name == service && (instance.is_shared || !is_shared))
        entries.push_back({&instance, &job, alloc, reported});
    }
  }
  return entries;
}

std::vector<model::Listing> listings_of(const State& state, const std::string& namespace_name,
                                        const std::string& service) {
  std::vector<model::Listing> listings;
  for (const CatalogEntry& entry : entries_of(state, namespace_name, service))
    listings.push_back(entry.listing(state));
  return listings;
}

std::map<std::string, std::set<std::string>> services_in(const State& state,
                                                         const std::string& namespace_name) {
  std::map<std::string, std::set<std::string>> services;
  for (const auto& [name, providers] : state.providers()) {
    const Strings* last = nullptr;  // Replicas mostly have the same tags.
    for (const CatalogEntry& entry : entries_of(state, namespace_name, name)) {
      if (!entry.instance->is_ready || (last != nullptr && *last == entry.tags())) continue;
      last = &entry.tags();
      services[name].insert(last->begin(), last->end());
    }
  }
  return services;
}

}  // namespace drover::cluster
