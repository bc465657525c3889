#pragma once

#include <algorithm>

#include "core/resources/resource.h"

namespace drover::resources {

// What each of a group's allocations asks of a node.
class Demand {
 public:
  explicit Demand(const model::Group& group);

  [[nodiscard]] const model::Allotment& request() const { return request_; }
  // The resources of which the group asks for at least one item.
  [[nodiscard]] const std::vector<const Resource*>& resources() const { return asked_; }
  // The capacity that an allocation takes on this node, including the cost of its items.
  [[nodiscard]] model::Capacity on(const model::Node& node) const {
    model::Capacity capacity = request_.capacity;
    for (const Resource* resource : asked_) capacity = capacity + resource->cost(request_, node);
    return capacity;
  }
  // Chooses its items. It does not check the capacity.
  Result<model::Allotment> allot(const model::Node& node, std::span<const Holding> held,
                                 Random& random) const;
  [[nodiscard]] std::size_t effort() const;
  // Whether the group asks for a specific item, so that no two of its allocations can share a node.
  [[nodiscard]] bool excludes_itself() const {
    return std::ranges::any_of(asked_,
                               [&](const Resource* each) { return each->names_an_item(request_); });
  }

 private:
  model::Allotment request_;
  std::vector<const Resource*> asked_;
};

// Each asks every resource in turn, and returns the first answer that is not empty.
std::string missing(const model::Group& group, const FeasibilityClass& node);
std::string conflict(const model::Allotment& newcomer, const model::Allotment& held);

}  // namespace drover::resources
