#include "programs/drover/acl_records.h"

#include "agent/api/types/acl.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {

std::string acl_path(std::string_view kind, const Invocation& invocation) {
  return fmt::format("acl/{}/{}", kind, net::percent_encode(invocation.argument(0)));
}

ExitCode remove_acl_record(std::string_view kind, const Invocation& invocation) {
  TRY(TRY(Session::open(invocation)).remove(acl_path(kind, invocation), {}));
  print("Successfully deleted {} {}!\n", kind, quote(invocation.argument(0)));
  return 0;
}

int show_token(const Invocation& invocation, const Json& reply) {
  if (invocation.on("json")) return print_json(reply);
  const auto token = from_json<types::Token>(reply);
  const std::string& secret = token.SecretID;
  print_fields("", {{"Accessor ID", token.AccessorID},
                    {"Secret ID", secret.empty() ? "<not stored>" : secret},
                    {"Name", cell(token.Name)},
                    {"Type", token.Type},
                    {"Create Time", time_cell(token.CreateTime)},
                    {"Expiry Time", token.ExpirationTime ? time_cell(token.ExpirationTime) : ""},
                    {"Policies", join(token.Policies, ", ")}});
  Rows roles{{"ID", "Name"}};
  for (const types::RoleLink& role : or_empty(token.Roles)) roles.push_back({role.ID, role.Name});
  if (roles.size() > 1) print_table("Roles", roles);
  return 0;
}

bool copy_flags(const Invocation& invocation, const StringMap& keys_by_flag, JsonObject& record) {
  bool is_any = false;
  for (const auto& [flag, key] : keys_by_flag) {
    if (!invocation.given(flag)) continue;
    record[key] = invocation.value(flag);
    is_any = true;
  }
  return is_any;
}

}  // namespace drover::cli
