#include "core/resources/demand.h"

namespace drover::resources {

Demand::Demand(const model::Group& group) : request_{.capacity = model::demand_of(group)} {
  for (const Resource* resource : all()) {
    if (resource->ask(group, request_)) asked_.push_back(resource);
  }
}

Result<model::Allotment> Demand::allot(const model::Node& node, std::span<const Holding> held,
                                       Random& random) const {
  model::Allotment allotment = request_;
  allotment.capacity = on(node);
  for (const Resource* resource : asked_) TRY(resource->choose(node, held, allotment, random));
  return allotment;
}

std::size_t Demand::effort() const {
  std::size_t sum = 0;
  for (const Resource* resource : asked_) sum += resource->effort(request_);
  return sum;
}

std::string missing(const model::Group& group, const FeasibilityClass& node) {
  for (const Resource* resource : all()) {
    if (std::string lack = resource->missing(group, node); !lack.empty()) return lack;
  }
  return "";
}

std::string conflict(const model::Allotment& newcomer, const model::Allotment& held) {
  for (const Resource* resource : all()) {
    if (std::string item = resource->conflict(newcomer, held); !item.empty()) return item;
  }
  return "";
}

}  // namespace drover::resources
