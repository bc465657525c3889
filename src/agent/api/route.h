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
  kLeader,  // The leader only, because the route needs more than the stored state.
  kAnyServer,
  kAgent,       // The agent that received the request.
  kAllocsNode,  // The node of the allocation that `*` matches.
  kNamedNode,   // The node in `node_id` or the body's NodeID; by default, the agent's own.
};

// What a route asks of its caller, where there are ACLs. It has no default, so no route can be
// added without one.
class Permission {
 public:
  enum class Kind : std::uint8_t {
    kNothing,  // Anyone may call, even with an invalid token.
    kSelf,     // The handler gives only what is the caller's own to see or do.
    kManagement,
    kAsked,      // The capability, for the request's `namespace`, or for what `*` matches.
    kSomewhere,  // The capability, for any subject. The handler checks each one.
    kOfAlloc,    // The capability, in the namespace of the record that `*` matches.
    kOfEval,
    kOfDeployment,
  };
  using Check = bool (*)(const Call&);

  constexpr explicit Permission(Kind its_kind, model::Domain its_domain = {},
                                std::string_view its_capability = "")
      : kind(its_kind), domain(its_domain), capability(its_capability) {}

  [[nodiscard]] constexpr Permission and_also(Check check) const {
    Permission need = *this;
    need.also = check;
    return need;
  }
  [[nodiscard]] constexpr Permission or_else(Check check) const {
    Permission need = *this;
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

constexpr Permission kNothing(Permission::Kind::kNothing);
constexpr Permission kSelf(Permission::Kind::kSelf);
constexpr Permission kManagement(Permission::Kind::kManagement);

template <Permission::Kind Kind, model::Domain Domain = model::Domain::kNamespace>
constexpr Permission capability(std::string_view name) {
  return Permission(Kind, Domain, name);
}
constexpr auto in_namespace = capability<Permission::Kind::kAsked>;
constexpr auto in_some_namespace = capability<Permission::Kind::kSomewhere>;
constexpr auto of_alloc = capability<Permission::Kind::kOfAlloc>;
constexpr auto of_eval = capability<Permission::Kind::kOfEval>;
constexpr auto of_deployment = capability<Permission::Kind::kOfDeployment>;
constexpr auto of_variable = capability<Permission::Kind::kAsked, model::Domain::kVariables>;
constexpr auto of_pool = capability<Permission::Kind::kAsked, model::Domain::kNodePool>;
constexpr auto of_some_pool = capability<Permission::Kind::kSomewhere, model::Domain::kNodePool>;
constexpr auto of_nodes = capability<Permission::Kind::kSomewhere, model::Domain::kNode>;
constexpr auto of_agents = capability<Permission::Kind::kSomewhere, model::Domain::kAgent>;
constexpr auto of_operator = capability<Permission::Kind::kSomewhere, model::Domain::kOperator>;

}  // namespace needs

struct Route {
  Verb verb;
  std::string_view pattern;  // One `*` matches any text, slashes too: a job's id may hold them.
  Status (*handler)(Call&);
  Permission need;
  Target target = Target::kServer;

  [[nodiscard]] bool changes() const { return verb != Verb::kRead && verb != Verb::kQuestion; }
  [[nodiscard]] bool is_for_a_node() const { return target >= Target::kAllocsNode; }
};
using Routes = std::vector<Route>;

}  // namespace drover::api
