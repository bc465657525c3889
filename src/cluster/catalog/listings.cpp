#include "cluster/catalog/listings.h"

namespace drover::cluster {

model::Listing listing_of(model::Instance instance, const Alloc& alloc, const model::Job& job,
                          const model::Node& node) {
  return {std::move(instance), alloc.id, node.id,         node.name,
          node.datacenter,     job.id,   alloc.slot.group};
}

std::vector<model::Listing> listings_of(const State& state, const std::string& namespace_name,
                                        const std::string& service) {
  std::vector<model::Listing> listings;
  const std::set<Uuid>* providers = lookup(state.providers(), service);
  if (providers == nullptr) return listings;
  for (const Uuid id : *providers) {
    const Ref<Alloc> alloc = state.alloc(id);
    const model::Job& job = state.version(alloc->version)->spec;
    if (job.namespace_ != namespace_name) continue;
    for (model::Instance& instance : alloc->listed_services()) {
      if (instance.name == service)
        listings.push_back(
            listing_of(std::move(instance), *alloc, job, state.node(alloc->node)->node));
    }
  }
  return listings;
}

std::map<std::string, std::set<std::string>> services_in(const State& state,
                                                         const std::string& namespace_name) {
  std::map<std::string, std::set<std::string>> services;
  for (const auto& [name, providers] : state.providers()) {
    for (const model::Listing& listing : listings_of(state, namespace_name, name)) {
      const model::Instance& instance = listing.instance;
      if (instance.is_ready) services[name].insert(instance.tags.begin(), instance.tags.end());
    }
  }
  return services;
}

}  // namespace drover::cluster
