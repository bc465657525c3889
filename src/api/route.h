#pragma once

#include <vector>

#include "model/access.h"

namespace drover::api {

class Call;

enum class Verb : std::uint8_t {
  kRead,      // GET.
  kAct,       // GET, though it changes something.
  kQuestion,  // PUT or POST, though it changes nothing.
  kWrite,     // PUT or POST.
  kDelete,
};

// Which agent answers.
enum class Target : std::uint8_t {
  kServer,  // The leader. With `stale`, any server answers a kRead from its copy of the state.
  kLeader,  // It needs more than the stored state.
  kAnyServer,
  kAgent,       // The one that is asked.
  kAllocsNode,  // The node of the allocation that `*` matches.
  kNamedNode,   // The one in `node_id` or the body's NodeID; by default, the agent's own.
};

// What a route asks of its caller, where there are ACLs. It has no default, so no route can be
// added without one.
class Need {
 public:
  enum class Kind : std::uint8_t {
    kNothing,  // Not even that a token which is shown be valid.
    kSelf,     // The handler gives only what is the caller's own to see or do.
    kManagement,
    kAsked,      // The capability, for the request's `namespace`, or for what `*` matches.
    kSomewhere,  // The capability, for any subject. The handler checks each one.
    kOfAlloc,    // The capability, in the namespace of the record that `*` matches.
    kOfEval,
    kOfDeployment,
  };
  using Check = bool (*)(const Call&);

  constexpr explicit Need(Kind its_kind, model::Domain its_domain = {},
                          std::string_view its_capability = "")
      : kind(its_kind), domain(its_domain), capability(its_capability) {}

  [[nodiscard]] constexpr Need and_also(Check check) const {
    Need need = *this;
    need.also = check;
    return need;
  }
  [[nodiscard]] constexpr Need or_else(Check check) const {
    Need need = *this;
    need.instead = check;
    return need;
  }

  Kind kind;
  model::Domain domain;
  std::string_view capability;
  Check also = nullptr;
  Check instead = nullptr;
};

namespace needs {

constexpr Need kNothing(Need::Kind::kNothing);
constexpr Need kSelf(Need::Kind::kSelf);
constexpr Need kManagement(Need::Kind::kManagement);

template <Need::Kind Kind, model::Domain Domain = model::Domain::kNamespace>
constexpr Need capability(std::string_view name) {
  return Need(Kind, Domain, name);
}
constexpr auto in_namespace = capability<Need::Kind::kAsked>;
constexpr auto in_some_namespace = capability<Need::Kind::kSomewhere>;
constexpr auto of_alloc = capability<Need::Kind::kOfAlloc>;
constexpr auto of_eval = capability<Need::Kind::kOfEval>;
constexpr auto of_deployment = capability<Need::Kind::kOfDeployment>;
constexpr auto of_variable = capability<Need::Kind::kAsked, model::Domain::kVariables>;
constexpr auto of_pool = capability<Need::Kind::kAsked, model::Domain::kNodePool>;
constexpr auto of_some_pool = capability<Need::Kind::kSomewhere, model::Domain::kNodePool>;
constexpr auto of_nodes = capability<Need::Kind::kSomewhere, model::Domain::kNode>;
constexpr auto of_agents = capability<Need::Kind::kSomewhere, model::Domain::kAgent>;
constexpr auto of_operator = capability<Need::Kind::kSomewhere, model::Domain::kOperator>;

}  // namespace needs

struct Route {
  Verb verb;
  std::string_view pattern;  // One `*` matches any text, slashes too: a job's id may hold them.
  Status (*handler)(Call&);
  Need need;
  Target target = Target::kServer;

  [[nodiscard]] bool changes() const { return verb != Verb::kRead && verb != Verb::kQuestion; }
  [[nodiscard]] bool is_for_a_node() const { return target >= Target::kAllocsNode; }
};
using Routes = std::vector<Route>;

}  // namespace drover::api
