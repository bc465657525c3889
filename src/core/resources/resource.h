#pragma once

#include <span>

#include "base/random.h"
#include "base/result.h"
#include "core/resources/feasibility_class.h"
#include "model/capacity.h"

namespace drover::resources {

// What an allocation that has not ended holds of its node.
struct Holding {
  const model::Allotment* allotment;
  bool stays;  // If false, the allocation is leaving, and the next holder must wait for its exit.
};

// A kind of item, such as a port or a core, of which an allocation is given specific ones.
// Placement, preemption, the feasibility cache and a node's admission know items only through this
// interface. CPU, memory and disk are plain amounts, and are in model::Capacity.
//
// A request is an allotment whose items have yet to be chosen.
class Resource {
 public:
  virtual ~Resource() = default;

  // Why no node of the class could serve the group, however empty it is. Empty if one could.
  [[nodiscard]] virtual std::string missing(const model::Group& /*group*/,
                                            const FeasibilityClass& /*node*/) const {
    return "";
  }

  // Adds what one allocation of the group asks for. If that is nothing, it returns false, and none
  // of the rest is called for that request.
  virtual bool ask(const model::Group& /*group*/, model::Allotment& /*request*/) const {
    return false;
  }
  // The node capacity that the requested items also consume.
  [[nodiscard]] virtual model::Capacity cost(const model::Allotment& /*request*/,
                                             const model::Node& /*node*/) const {
    return {};
  }
  // Chooses the items in `request`. The error is Nomad's name for what has run out.
  virtual Status choose(const model::Node& /*node*/, std::span<const Holding> /*held*/,
                        model::Allotment& /*request*/, Random& /*random*/) const {
    return {};
  }
  // The rough cost of choose(), in units of examining one record.
  [[nodiscard]] virtual std::size_t effort(const model::Allotment& /*request*/) const { return 0; }

  // How many interchangeable items the node has, and how many of those an allotment takes.
  [[nodiscard]] virtual std::int64_t supply(const model::Node& /*node*/) const { return 0; }
  [[nodiscard]] virtual std::int64_t amount(const model::Allotment& /*allotment*/,
                                            const model::Node& /*node*/) const {
    return 0;
  }
  // Whether the request names a particular item, which leaves nothing to choose.
  [[nodiscard]] virtual bool names_an_item(const model::Allotment& /*request*/) const {
    return false;
  }
  // A particular item that both need, as in "port 80". Empty if there is none.
  [[nodiscard]] virtual std::string conflict(const model::Allotment& /*newcomer*/,
                                             const model::Allotment& /*held*/) const {
    return "";
  }
};

const Resource& bridge_addresses();
const Resource& cluster_addresses();
const Resource& cores();
const Resource& devices();
const Resource& ports();
const Resource& volumes();

// All resources. If several are missing or exhausted, the first in this order is reported.
inline auto all() {
  return std::array{&devices(),           &cores(),  &ports(), &bridge_addresses(),
                    &cluster_addresses(), &volumes()};
}

}  // namespace drover::resources
