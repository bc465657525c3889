// Commands for ACL roles.

#include "agent/api/types/acl.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"
#include "programs/drover/acl_records.h"

namespace drover::cli {
namespace {

Strings policies_in(const types::Role& role) {
  Strings names;
  for (const types::PolicyLink& policy : role.Policies) names.push_back(policy.Name);
  return names;
}

int show_role(const Invocation& invocation, const Json& reply) {
  if (invocation.on("json")) return print_json(reply);
  const auto role = from_json<types::Role>(reply);
  print_fields("", {{"ID", role.ID},
                    {"Name", role.Name},
                    {"Description", role.Description},
                    {"Policies", join(policies_in(role), ", ")}});
  return 0;
}

ExitCode put_role(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const bool is_new = invocation.arguments().empty();
  const std::string path = is_new ? "acl/role" : acl_path("role", invocation);
  types::Role role{.ID = invocation.argument(0)};
  if (!is_new && !invocation.on("no-merge")) role = TRY(session.get<types::Role>(path));
  if (!invocation.given("name") && !invocation.given("description") && !invocation.given("policy"))
    return invalid("give -name, -description or -policy");
  role.Name = invocation.value("name", role.Name);
  role.Description = invocation.value("description", role.Description);
  for (const std::string& name : invocation.values("policy")) role.Policies.push_back({name});
  return show_role(invocation, TRY(session.put_text(path, json_text(role), {})));
}

ExitCode read_role(const Invocation& invocation) {
  return show_role(
      invocation,
      TRY(TRY(Session::open(invocation))
              .get(acl_path(invocation.on("by-name") ? "role/name" : "role", invocation))));
}

ExitCode list_roles(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get("acl/roles"));
  if (invocation.on("json")) return print_json(reply);
  Rows rows{{"ID", "Name", "Description", "Policies"}};
  for (const types::Role& role : from_json<std::vector<types::Role>>(reply))
    rows.push_back({role.ID, role.Name, role.Description, join(policies_in(role), ", ")});
  print_table("", rows);
  return 0;
}

}  // namespace

Commands acl_role_commands() {
  const Flags fields{{"name", "NAME", "Unique among roles."},
                     {"description", "TEXT", "For people to read."},
                     {"policy", "NAME", "May repeat."},
                     json_flag()};
  Flags changes = fields;
  changes.push_back({"no-merge", "", "Keep nothing that the flags do not give."});
  return {{"acl role create", "", "Make a role, which is a named set of policies", "", fields,
           put_role},
          {"acl role update", "ID", "Change a role, and so the rights of its tokens",
           "Policies are added to those that it has.", changes, put_role},
          {"acl role list", "", "List roles", "", {json_flag()}, list_roles},
          {"acl role info",
           "ID",
           "Show a role",
           "",
           {{"by-name", "", "The argument is its name."}, json_flag()},
           read_role},
          {"acl role delete", "ID", "Delete a role", "", {}, [](const Invocation& invocation) {
             return remove_acl_record("role", invocation);
           }}};
}

}  // namespace drover::cli
