// Commands for policies and tokens.

#include "agent/api/types/acl.h"

#include "formats/policy_file.h"
#include "io/os/files.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"
#include "programs/drover/acl_records.h"

namespace drover::cli {
namespace {

Result<std::string> read_text(const std::string& path) {
  return clean_text(TRY(os::read_input(path)));
}

std::string policies_of(const types::Token& token) { return join(token.Policies, ", "); }

std::string expiry_of(const types::Token& token) {
  return token.ExpirationTime ? time_cell(token.ExpirationTime) : "";
}

ExitCode bootstrap(const Invocation& invocation) {
  const std::string secret(
      invocation.arguments().empty() ? "" : trim(TRY(read_text(invocation.argument(0)))));
  if (secret.empty() && !invocation.arguments().empty())
    return invalid("{} holds no secret", invocation.argument(0));
  return show_token(invocation,
                    TRY(TRY(Session::open(invocation))
                            .put("acl/bootstrap", JsonObject{{"BootstrapSecret", secret}})));
}

ExitCode apply_policy(const Invocation& invocation) {
  const std::string rules = TRY(read_text(invocation.argument(1)));
  TRY(formats::read_policy(invocation.argument(1), rules));  // So that a mistake names the file.
  TRY(TRY(Session::open(invocation))
          .put(acl_path("policy", invocation), {{"Name", invocation.argument(0)},
                                                {"Description", invocation.value("description")},
                                                {"Rules", rules},
                                                {"JobACL",
                                                 {{"Namespace", invocation.value("namespace")},
                                                  {"JobID", invocation.value("job")},
                                                  {"Group", invocation.value("group")},
                                                  {"Task", invocation.value("task")}}}}));
  print("Successfully wrote {} ACL policy!\n", quote(invocation.argument(0)));
  return 0;
}

template <bool OnlyOwn>
ExitCode list_policies(const Invocation& invocation) {
  const Json reply =
      TRY(TRY(Session::open(invocation)).get(OnlyOwn ? "acl/policy/self" : "acl/policies"));
  if (invocation.on("json")) return print_json(reply);
  const auto policies = from_json<std::vector<types::Policy>>(reply);
  Rows rows{{"Name", "Description"}};
  for (const types::Policy& policy : policies)
    rows.push_back({cell(policy.Name), policy.Description});
  print_table("", rows);
  return 0;
}

ExitCode show_policy(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get(acl_path("policy", invocation)));
  if (invocation.on("json")) return print_json(reply);
  const auto policy = from_json<types::Policy>(reply);
  print_fields("", {{"Name", cell(policy.Name)}, {"Description", policy.Description}});
  if (const std::optional<types::Workload>& tasks = policy.JobACL)
    print_fields("Associated Workload", {{"Namespace", tasks->Namespace},
                                         {"JobID", tasks->JobID},
                                         {"Group", tasks->Group},
                                         {"Task", tasks->Task}});
  print("\nRules\n{}\n", trim(or_empty(policy.Rules)));
  return 0;
}

Json with_flags(JsonObject token, const Invocation& invocation) {
  if (invocation.given("name")) token["Name"] = invocation.value("name");
  if (invocation.given("type")) token["Type"] = invocation.value("type");
  const Strings policies = invocation.values("policy");
  if (!policies.empty() || invocation.value("type") == "management")
    token["Policies"] = JsonArray(policies.begin(), policies.end());
  JsonArray roles;
  for (const std::string& id : invocation.values("role-id"))
    roles.emplace_back(JsonObject{{"ID", id}});
  for (const std::string& name : invocation.values("role-name"))
    roles.emplace_back(JsonObject{{"Name", name}});
  if (!roles.empty() || invocation.value("type") == "management") token["Roles"] = std::move(roles);
  return token;
}

ExitCode create_token(const Invocation& invocation) {
  const Json token = with_flags({{"Type", "client"},
                                 {"Global", invocation.on("global")},
                                 {"ExpirationTTL", invocation.value("ttl")}},
                                invocation);
  return show_token(invocation, TRY(TRY(Session::open(invocation)).put("acl/token", token)));
}

ExitCode update_token(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string path = acl_path("token", invocation);
  return show_token(
      invocation,
      TRY(session.put(path, with_flags(TRY(session.get(path)).as_object(), invocation))));
}

ExitCode list_tokens(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get("acl/tokens"));
  if (invocation.on("json")) return print_json(reply);
  const auto tokens = from_json<std::vector<types::Token>>(reply);
  Rows rows{{"Name", "Type", "Accessor ID", "Expires", "Policies"}};
  for (const types::Token& token : tokens) {
    rows.push_back(
        {cell(token.Name), token.Type, token.AccessorID, expiry_of(token), policies_of(token)});
  }
  print_table("", rows);
  return 0;
}

ExitCode read_token(const Invocation& invocation) {
  const std::string path =
      invocation.arguments().empty() ? "acl/token/self" : acl_path("token", invocation);
  return show_token(invocation, TRY(TRY(Session::open(invocation)).get(path)));
}

ExitCode create_join_token(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation))
                             .put("acl/identity/client-introduction-token",
                                  {{"NodeName", invocation.value("node-name")},
                                   {"NodePool", invocation.value("node-pool")},
                                   {"TTL", invocation.value("ttl")}}));
  if (invocation.on("json")) return print_json(reply);
  const auto token = from_json<types::JoinToken>(reply);
  print("{}\n", token.JWT);
  return 0;
}

}  // namespace

Commands acl_commands() {
  const Flags token_flags{{"name", "NAME", "For people to read."},
                          {"type", "TYPE", "client, the default, or management."},
                          {"policy", "NAME", "May repeat."},
                          {"role-name", "NAME", "May repeat."},
                          {"role-id", "ID", "May repeat."},
                          json_flag()};
  Flags new_token_flags = token_flags;
  new_token_flags.insert(new_token_flags.end(),
                         {{"ttl", "DURATION", "Default: it never expires."},
                          {"global", "", "Changes nothing: there is one region."}});
  return {
      {"acl bootstrap",
       "[FILE]",
       "Make the first management token",
       "FILE, or - for standard input, holds a UUID to be its secret.",
       {json_flag()},
       bootstrap},
      {"acl policy apply",
       "NAME FILE",
       "Create or change a policy",
       "FILE may be - for standard input. Those who show no token have the policy named "
       "anonymous.\n"
       "With -namespace, every task in that namespace gets the policy. The other flags narrow "
       "that.",
       {{"description", "TEXT", "For people to read."},
        {"job", "ID", "Bind it to this job's tasks. Needs -namespace."},
        {"group", "NAME", "Only to this group of the job."},
        {"task", "NAME", "Only to this task of the group."}},
       apply_policy},
      {"acl policy list", "", "List policies", "", {json_flag()}, list_policies<false>},
      {"acl policy self",
       "",
       "List the policies of the token or identity in use",
       "",
       {json_flag()},
       list_policies<true>},
      {"acl policy info", "NAME", "Show a policy", "", {json_flag()}, show_policy},
      {"acl policy delete",
       "NAME",
       "Delete a policy",
       "",
       {},
       [](const Invocation& invocation) { return remove_acl_record("policy", invocation); }},
      {"acl token create", "", "Make a token",
       "Its secret is shown only now: the servers keep no more than its digest.", new_token_flags,
       create_token},
      {"acl token update", "ACCESSOR", "Change a token's name, type, policies or roles", "",
       token_flags, update_token},
      {"acl token list", "", "List tokens", "", {json_flag()}, list_tokens},
      {"acl token info", "ACCESSOR", "Show a token", "", {json_flag()}, read_token},
      {"acl token self", "", "Show the token in use", "", {json_flag()}, read_token},
      {"acl token delete",
       "ACCESSOR",
       "Revoke a token",
       "",
       {},
       [](const Invocation& invocation) { return remove_acl_record("token", invocation); }},
      {"node intro create",
       "",
       "Make a token with which nodes may join",
       "A node needs it only the first time. Give it to the agent as DROVER_CLIENT_INTRO_TOKEN.",
       {{"node-name", "NAME", "Default: any."},
        {"node-pool", "NAME", "Or all, for any. Default: default."},
        {"ttl", "DURATION", "Default: 5m."},
        json_flag()},
       create_join_token}};
}

}  // namespace drover::cli
