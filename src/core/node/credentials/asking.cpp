// What is asked for next, for each credential.
#include "core/node/credentials/keeper.h"

namespace drover::node {

// A secret waits for the task's token, and is not asked for with one that has been left to expire.
bool Keeper::is_blocked(const Entry& entry, const Credential& credential) {
  if (credential.query.kind != model::Query::Kind::kSecret) return false;
  if (credential.is_superseded && !credential.is_renewable) return false;
  const Credential* login = entry.login();
  return login == nullptr || (entry.lets_token_expire() &&
                              login->expires_at.value_or(Instant::max()) <= credential.due);
}

// A lease is renewed even if no template reads it any longer, since the task may still use it.
bool Keeper::is_spent(const Entry& entry, const Credential& credential, Instant now) {
  if (credential.is_superseded)
    return (credential.lease.empty() && credential.token.empty()) ||
           (credential.expires_at.value_or(Instant::max()) <= now &&
            (credential.is_revoked || !credential.is_renewable));
  return credential.query.kind == model::Query::Kind::kSecret && !credential.is_renewable &&
         !entry.needs->secrets.contains(credential.query);
}

const model::VaultConfig& Keeper::config_of(const std::string& vault) const {
  static const model::VaultConfig kUsual;
  const model::VaultConfig* config = lookup(config_.vaults, vault);
  return config == nullptr ? kUsual : *config;
}

std::string Keeper::vault_namespace_of(const model::Task& task) const {
  if (!task.vault) return "";
  return task.vault->namespace_.empty() ? config_of(task.vault->cluster).namespace_
                                        : task.vault->namespace_;
}

void Keeper::ask(const Entry& entry, Credential& credential, Instant now) {
  credential.call = ++last_call_;
  credential.called_at = now;
  const CallId id{entry.holder, credential.call};

  if (credential.asks_server()) {
    output_.effects.emplace_back(AskIdentity{id, credential.needs_login()
                                                     ? entry.needs->task->vault->identity_name()
                                                     : credential.query.name});
  } else {
    CallVault call{id, entry.vault, entry.vault_namespace, "PUT", ""};
    fill_in(call, entry, credential);
    output_.effects.emplace_back(std::move(call));
  }
}

void Keeper::fill_in(CallVault& call, const Entry& entry, const Credential& credential) const {
  if (credential.is_revoked) {
    call.path = "auth/token/revoke-self";
    call.token = credential.token;
  } else if (credential.is_renewable) {
    const bool is_token = !credential.token.empty();
    JsonObject body{{"increment", credential.ttl / 1s}};
    if (!is_token) body["lease_id"] = credential.lease;
    call.path = is_token ? "auth/token/renew-self" : "sys/leases/renew";
    call.token = is_token ? credential.token : entry.login()->token;
    call.body = to_text(body);
    call.is_renewal = true;
  } else if (credential.needs_login()) {
    call.path = login_mount(entry) + "/login";
    call.body = to_text({{"jwt", credential.login_identity}, {"role", role_of(entry)}});
  } else {
    const SecretRequest request = SecretRequest::in(credential.query);
    call.token = entry.login()->token;
    call.method = "GET";
    call.path = request.mount_path();
    if (credential.versioned_mount) request.fill_in(call, *credential.versioned_mount);
  }
}

std::string Keeper::login_mount(const Entry& entry) const {
  return fmt::format("auth/{}", trim(config_of(entry.vault).jwt_auth_backend_path, "/"));
}

// Empty for the auth method's default role.
std::string Keeper::role_of(const Entry& entry) const {
  const std::string& own = entry.needs->task->vault->role;
  return own.empty() ? config_of(entry.vault).create_from_role : own;
}

}  // namespace drover::node
