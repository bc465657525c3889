// Routes for ACL roles.

#include "agent/api/listing.h"
#include "agent/api/routes/acl.h"
#include "agent/api/routes/routes.h"
#include "core/cluster/access/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

types::Role role_view(const AclRole& role) {
  types::Role view{role.id.text(),           role.name,
                   role.description,         {},
                   role.stamps.create_index, role.stamps.modify_index};
  for (const std::string& name : role.policies) view.Policies.push_back({name});
  return view;
}

bool may_see_role(const Call& call, const Ref<AclRole>& role) {
  return call.access().is_management() || (role != nullptr && has_token(call) &&
                                           std::ranges::count(call.token()->roles, role->id) > 0);
}

Ref<AclRole> role_asked_for(const Call& call) {
  if (contains(call.route().pattern, "/name/")) return call.state().role_named(call.subject());
  return call.state().role(call.subject_id().value_or(Uuid{}));
}

bool is_own_role(const Call& call) { return may_see_role(call, role_asked_for(call)); }

Status list_roles(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<AclRole>& role : call.state().roles()) {
      if (role->id.text().starts_with(call.parameter("prefix")) && may_see_role(call, role))
        entries.push_back(
            {role->id.text(), [role](JsonWriter& to) { write_json(to, role_view(*role)); }});
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_role(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) -> Status {
    const Ref<AclRole> role = role_asked_for(call);
    if (role == nullptr) return not_found("ACL role not found");
    write_json(out, role_view(*role));
    return {};
  });
}

Status put_role(Call& call) {
  const Json body = TRY(call.body());
  const auto given = from_json<types::Role>(body);
  AclRole role{
      .id = TRY(id_to_update(call, body)), .name = given.Name, .description = given.Description};
  for (const types::PolicyLink& policy : given.Policies) role.policies.push_back(policy.Name);
  const Ref<AclRole> stored =
      TRY(cluster::put_role(call.cluster(), std::move(role), os::wall_time()));
  call.note_object(stored->name);
  call.reply_durably(json_text(role_view(*stored)));
  return {};
}

Status delete_role(Call& call) {
  TRY(cluster::delete_role(call.cluster(), TRY(call.subject_id()), os::wall_time()));
  call.reply_durably("null");
  return {};
}

}  // namespace

Routes role_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/acl/roles", if_enabled<list_roles>, kSelf},
          {kWrite, "/v1/acl/role", if_enabled<put_role>, kManagement},
          {kRead, "/v1/acl/role/name/*", if_enabled<read_role>, kManagement.or_else(is_own_role)},
          {kRead, "/v1/acl/role/*", if_enabled<read_role>, kManagement.or_else(is_own_role)},
          {kWrite, "/v1/acl/role/*", if_enabled<put_role>, kManagement},
          {kDelete, "/v1/acl/role/*", if_enabled<delete_role>, kManagement}};
}

}  // namespace drover::api
