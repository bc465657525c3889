// setup vault.

#include <iostream>

#include "io/net/blocking_http.h"
#include "io/os/files.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"

namespace drover::cli {
namespace {

// These are Nomad's names, so that one Vault can serve both.
const std::string kVaultMount = "jwt-nomad";
const std::string kVaultRole = "nomad-workloads";
const std::string kMountPath = "sys/auth/" + kVaultMount;
const std::string kPolicyPath = "sys/policies/acl/" + kVaultRole;
const std::string kConfigPath = "auth/" + kVaultMount + "/config";
const std::string kRolePath = "auth/" + kVaultMount + "/role/" + kVaultRole;

std::string vault_address() {
  return std::string(trim(os::variable("VAULT_ADDR", "https://127.0.0.1:8200"), "/"));
}

// Gives the answer's `data`, which is null if there is nothing at the path.
Result<Json> ask_vault(const std::string& method, const std::string& path, const Json& body = {}) {
  const std::string saved = os::read_value(os::variable("HOME") + "/.vault-token").value_or("");
  net::Request request{method,
                       "",
                       {},
                       {{"X-Vault-Token", os::variable("VAULT_TOKEN", saved)}},
                       body.is_null() ? "" : to_text(body)};
  if (const std::string name = os::variable("VAULT_NAMESPACE"); !name.empty())
    request.headers["X-Vault-Namespace"] = name;
  const net::Tls::Settings tls{
      .ca_file = os::variable("VAULT_CACERT"),
      .ca_folder = os::variable("VAULT_CAPATH"),
      .cert_file = os::variable("VAULT_CLIENT_CERT"),
      .key_file = os::variable("VAULT_CLIENT_KEY"),
      .server_name = os::variable("VAULT_TLS_SERVER_NAME"),
      .trusts_anyone = parse_bool(os::variable("VAULT_SKIP_VERIFY")) == true};
  const Result<net::Response> response =
      net::fetch(vault_address() + "/v1/" + path, std::move(request), tls, {60s});
  if (!response)
    return unavailable("no answer from Vault at {}: {}. Is VAULT_ADDR set?", vault_address(),
                       response.error().message);
  const Json answer = parse_json(response->body).value_or(Json());
  if (response->status / 100 == 2 || (response->status == 404 && method == "GET"))
    return at(answer, "data");
  Strings errors;
  for (const Json& error : items_at(answer, "errors"))
    errors.emplace_back(trim(to_display_text(error)));
  return invalid("Vault answers {} for {}: {}", response->status, path, join(errors, "; "));
}

Status confirm_setup(const Invocation& invocation, std::string_view what) {
  if (invocation.on("y")) return {};
  complain("In the Vault at {}, this {}.\nGo on? [y/N] ", vault_address(), what);
  std::string answer;
  std::getline(std::cin, answer);
  return ascii_lower(answer) == "y" || ascii_lower(answer) == "yes"
             ? Status()
             : invalid("nothing was changed. With -y, no question is asked");
}

Status put_unless_present(const std::string& path, const Json& body) {
  const bool is_present = !TRY(ask_vault("GET", path)).is_null();
  if (!is_present) TRY(ask_vault("PUT", path, body));
  print("{} {}\n", is_present ? "Left as it is:" : "Wrote", path);
  return {};
}

std::string workload_policy(const std::string& accessor) {
  const auto claim = [&](std::string_view name) {
    return fmt::format("{{{{identity.entity.aliases.{}.metadata.{}}}}}", accessor, name);
  };
  const std::string own = "secret/data/" + claim("nomad_namespace") + "/" + claim("nomad_job_id");
  std::string text;
  for (const auto& [path, right] : {std::pair(own, "read"),
                                    {own + "/*", "read"},
                                    {"secret/metadata/" + claim("nomad_namespace") + "/*", "list"},
                                    {"secret/metadata/*", "list"}})
    text += fmt::format("path \"{}\" {{\n  capabilities = [\"{}\"]\n}}\n", path, right);
  return text;
}

Result<Json> auth_mount() { return at(TRY(ask_vault("GET", "sys/auth")), kVaultMount + "/"); }

ExitCode prepare_vault(const Invocation& invocation) {
  const std::string keys =
      invocation.value("jwks-url", "http://localhost:4646/.well-known/jwks.json");
  JsonObject config{{"jwks_url", keys},
                    {"jwt_supported_algs", JsonArray{"EdDSA", "RS256"}},
                    {"default_role", kVaultRole}};
  if (invocation.given("jwks-ca-file"))
    config["jwks_ca_pem"] = clean_text(TRY(os::read_file(invocation.value("jwks-ca-file"))));
  TRY(confirm_setup(invocation,
                    fmt::format("makes the auth method {}, which trusts {}, and the role and "
                                "policy {}, with which a job reads secret/NAMESPACE/JOB",
                                kVaultMount, keys, kVaultRole)));
  if (TRY(auth_mount()).is_null()) TRY(ask_vault("PUT", kMountPath, JsonObject{{"type", "jwt"}}));
  const Json known = TRY(ask_vault("GET", kConfigPath));
  TRY(put_unless_present(kConfigPath, config));
  TRY(put_unless_present(
      kPolicyPath,
      JsonObject{{"policy", workload_policy(text_at(TRY(auth_mount()), "accessor"))}}));
  TRY(put_unless_present(kRolePath, {{"role_type", "jwt"},
                                     {"bound_audiences", JsonArray{"vault.io"}},
                                     {"user_claim", "/nomad_job_id"},
                                     {"user_claim_json_pointer", true},
                                     {"claim_mappings",
                                      {{"nomad_namespace", "nomad_namespace"},
                                       {"nomad_job_id", "nomad_job_id"},
                                       {"nomad_task", "nomad_task"}}},
                                     {"token_type", "service"},
                                     {"token_period", "30m"},
                                     {"token_policies", JsonArray{kVaultRole}}}));
  if (!known.is_null() && text_at(known, "jwks_url") != keys)
    complain(
        "\nThe auth method does not trust {}, since it was set up before. Change its jwks_url in "
        "Vault.\n",
        keys);
  print(
      "\nGive every agent this block:\n\nvault {{\n  enabled = true\n  address = {}\n\n  "
      "default_identity {{\n    aud = [\"vault.io\"]\n    ttl = \"1h\"\n  }}\n}}\n",
      quote(vault_address()));
  return 0;
}

ExitCode set_up_vault(const Invocation& invocation) {
  // Every job that a server accepts already has an identity.
  if (invocation.on("check")) {
    TRY(TRY(Session::open(invocation)).get("status/leader"));
    if (invocation.on("json"))
      return print_json({{"JobsWithoutVaultIdentity", JsonArray()},
                         {"OutdatedNodes", JsonArray()},
                         {"VaultTokens", nullptr}});
    print("There is nothing to migrate: tasks log in to Vault only with workload identities.\n");
    return 0;
  }
  if (invocation.on("json")) return invalid("-json needs -check");
  if (!invocation.on("destroy")) return prepare_vault(invocation);
  TRY(confirm_setup(invocation,
                    fmt::format("deletes the policy {}, and the auth method {} with all its roles. "
                                "Running tasks lose their tokens and leases",
                                kVaultRole, kVaultMount)));
  for (const std::string& path : {kMountPath, kPolicyPath}) {
    TRY(ask_vault("DELETE", path));
    print("Deleted {}\n", path);
  }
  return 0;
}

}  // namespace

Commands setup_vault_commands() {
  return {{"setup vault",
           "",
           "Have a Vault trust this cluster's tasks",
           "It reads VAULT_ADDR, VAULT_TOKEN and Vault's other variables. What exists is left as "
           "it is.",
           {{"jwks-url", "URL",
             "Where Vault finds the keys. Default: /.well-known/jwks.json at localhost:4646."},
            {"jwks-ca-file", "FILE", "The authority of that address."},
            {"destroy", "", "Delete what this command makes."},
            {"y", "", "Ask no question."},
            {"check", "", "Only say whether any job has yet to move to identities."},
            json_flag()},
           set_up_vault}};
}

}  // namespace drover::cli
