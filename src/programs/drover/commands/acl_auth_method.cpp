// Commands for auth methods and binding rules.

#include "agent/api/types/sign_in.h"
#include "io/os/files.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"
#include "programs/drover/acl_records.h"

namespace drover::cli {
namespace {

int show_method(const Invocation& invocation, const Json& reply) {
  if (invocation.on("json")) return print_json(reply);
  const auto method = from_json<types::AuthMethod>(reply);
  print_fields("", {{"Name", method.Name},
                    {"Type", method.Type},
                    {"Locality", method.TokenLocality},
                    {"Max Token TTL", method.MaxTokenTTL},
                    {"Token Name Format", method.TokenNameFormat},
                    {"Default", cell(method.Default)}});
  Rows settings;
  for (const auto& each : members_of(method.Config)) {
    if (!is_zero(each.value())) settings.push_back({each.key(), to_display_text(each.value())});
  }
  print_fields("Auth Method Config", settings);
  return 0;
}

Result<Json> method_config(const std::string& given) {
  const bool is_file = given == "-" || given.starts_with('@');
  const Result<Json> config = parse_json(
      is_file ? clean_text(TRY(os::read_input(given.substr(given == "-" ? 0 : 1)))) : given);
  if (!config) return invalid("-config takes JSON, @FILE or -: {}", config.error().message);
  return config->is_object() ? config : invalid("-config must be a JSON object");
}

ExitCode put_method(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const bool is_new = invocation.arguments().empty();
  const std::string path = is_new ? "acl/auth-method" : acl_path("auth-method", invocation);
  for (const char* flag : {"name", "type", "token-locality", "max-token-ttl", "config"}) {
    if (is_new && !invocation.given(flag)) return invalid("give -{}", flag);
  }
  JsonObject method = is_new ? JsonObject() : members_of(TRY(session.get(path)));
  const bool has_text = copy_flags(invocation,
                                   {{"name", "Name"},
                                    {"type", "Type"},
                                    {"token-locality", "TokenLocality"},
                                    {"max-token-ttl", "MaxTokenTTL"},
                                    {"token-name-format", "TokenNameFormat"}},
                                   method);
  if (!has_text && !invocation.given("default") && !invocation.given("config"))
    return invalid("give a flag that changes something");
  method["Type"] = ascii_upper(to_display_text(method["Type"]));
  if (invocation.given("default")) method["Default"] = invocation.on("default");
  if (invocation.given("config")) method["Config"] = TRY(method_config(invocation.value("config")));
  return show_method(invocation, TRY(session.put(path, method)));
}

ExitCode read_method(const Invocation& invocation) {
  return show_method(invocation,
                     TRY(TRY(Session::open(invocation)).get(acl_path("auth-method", invocation))));
}

ExitCode list_methods(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get("acl/auth-methods"));
  if (invocation.on("json")) return print_json(reply);
  Rows rows{{"Name", "Type", "Default"}};
  for (const auto& method : from_json<std::vector<types::AuthMethodStub>>(reply))
    rows.push_back({method.Name, method.Type, cell(method.Default)});
  print_table("", rows);
  return 0;
}

int show_rule(const Invocation& invocation, const Json& reply) {
  if (invocation.on("json")) return print_json(reply);
  const auto rule = from_json<types::BindingRule>(reply);
  print_fields("", {{"ID", rule.ID},
                    {"Description", rule.Description},
                    {"Auth Method", rule.AuthMethod},
                    {"Selector", rule.Selector},
                    {"Bind Type", rule.BindType},
                    {"Bind Name", rule.BindName}});
  return 0;
}

ExitCode put_rule(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const bool is_new = invocation.arguments().empty();
  const std::string path = is_new ? "acl/binding-rule" : acl_path("binding-rule", invocation);
  JsonObject rule{{"ID", invocation.argument(0)}};
  if (!is_new && !invocation.on("no-merge")) rule = members_of(TRY(session.get(path)));
  if (invocation.value("bind-type") == "management") rule.erase("BindName");
  if (!copy_flags(invocation,
                  {{"auth-method", "AuthMethod"},
                   {"description", "Description"},
                   {"selector", "Selector"},
                   {"bind-type", "BindType"},
                   {"bind-name", "BindName"}},
                  rule))
    return invalid("give a flag that changes something");
  return show_rule(invocation, TRY(session.put(path, rule)));
}

ExitCode read_rule(const Invocation& invocation) {
  return show_rule(invocation,
                   TRY(TRY(Session::open(invocation)).get(acl_path("binding-rule", invocation))));
}

ExitCode list_rules(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get("acl/binding-rules"));
  if (invocation.on("json")) return print_json(reply);
  Rows rows{{"ID", "Description", "Auth Method"}};
  for (const auto& rule : from_json<std::vector<types::BindingRuleStub>>(reply))
    rows.push_back({rule.ID, rule.Description, rule.AuthMethod});
  print_table("", rows);
  return 0;
}

Flags with_flag(Flag first, Flags rest) {
  rest.insert(rest.begin(), std::move(first));
  return rest;
}

}  // namespace

Commands acl_auth_method_commands() {
  const Flags of_method{
      {"type", "TYPE", "JWT or OIDC."},
      {"max-token-ttl", "DURATION", "How long its tokens last."},
      {"token-locality", "PLACE", "local or global. There is one region, so both do the same."},
      {"token-name-format", "TEXT", "Default: ${auth_method_type}-${auth_method_name}."},
      {"default", "", "Use it when `login` names no method."},
      {"config", "JSON", "The text itself, @FILE, or - for standard input."},
      json_flag()};
  const Flags of_rule{
      {"description", "TEXT", "For people to read."},
      {"selector", "EXPRESSION", "Whom it is for, as in 'ops in list.groups'. Default: everyone."},
      {"bind-type", "TYPE", "role, policy or management."},
      {"bind-name", "NAME", "The role or policy. It may hold ${value.NAME}."},
      json_flag()};
  return {
      {"acl auth-method create", "", "Trust the tokens of another issuer", "",
       with_flag({"name", "NAME", "Unique among auth methods."}, of_method), put_method},
      {"acl auth-method update", "NAME", "Change an auth method", "", of_method, put_method},
      {"acl auth-method list", "", "List auth methods", "", {json_flag()}, list_methods},
      {"acl auth-method info", "NAME", "Show an auth method", "", {json_flag()}, read_method},
      {"acl auth-method delete",
       "NAME",
       "Delete an auth method and its binding rules",
       "The tokens that it has given last until they expire.",
       {},
       [](const Invocation& invocation) { return remove_acl_record("auth-method", invocation); }},
      {"acl binding-rule create", "", "Give rights to those who sign in by a method", "",
       with_flag({"auth-method", "NAME", "The method."}, of_rule), put_rule},
      {"acl binding-rule update", "ID", "Change a binding rule", "",
       with_flag({"no-merge", "", "Keep nothing that the flags do not give."}, of_rule), put_rule},
      {"acl binding-rule list", "", "List binding rules", "", {json_flag()}, list_rules},
      {"acl binding-rule info", "ID", "Show a binding rule", "", {json_flag()}, read_rule},
      {"acl binding-rule delete",
       "ID",
       "Delete a binding rule",
       "",
       {},
       [](const Invocation& invocation) { return remove_acl_record("binding-rule", invocation); }}};
}

}  // namespace drover::cli
