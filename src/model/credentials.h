// What a task asks to be given: identities, a Vault token, and secrets.
#pragma once

#include <optional>
#include <string>

#include "base/describe.h"
#include "base/raw_json.h"
#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::model {

struct Job;
struct Task;

constexpr std::string_view kDefaultIdentity = "default";
constexpr std::string_view kDefaultVault = "default";
constexpr std::size_t kMaxIdentities = 100;    // Of one task.
constexpr std::size_t kMaxSecretBlocks = 100;  // Likewise.

// A token that says which task its bearer is.
struct Identity {
  std::string name;
  Strings audience{};
  bool env = false;
  bool file = false;
  std::string filepath{};
  std::string change_mode{};
  std::string change_signal{};
  std::string service_name{};
  Duration ttl{};  // With 0, it lasts as long as its allocation.

  bool operator==(const Identity&) const = default;
};
DESCRIBE(Identity, name, audience, env, file, filepath, change_mode, change_signal, service_name,
         ttl)

struct Vault {
  std::string role;
  std::string namespace_;
  std::string cluster;
  bool env = false;
  bool disable_file = false;
  bool allow_token_expiration = false;
  std::string change_mode;
  std::string change_signal;
  Strings policies;  // As in Nomad 1.11, they have no effect.

  // The identity with which the task logs in.
  [[nodiscard]] std::string identity_name() const { return "vault_" + cluster; }
  bool operator==(const Vault&) const = default;
};
DESCRIBE(Vault, role, namespace_, cluster, env, disable_file, allow_token_expiration, change_mode,
         change_signal, policies)

// Items that a task's settings refer to as `${secret.NAME.KEY}`.
struct SecretBlock {
  std::string name;
  std::string provider;
  std::string path;
  RawJson config;
  StringMap env;  // Always empty: the API shows it, but only plugins take one.

  [[nodiscard]] std::string setting(std::string_view key) const;
  bool operator==(const SecretBlock&) const = default;
};
DESCRIBE(SecretBlock, name, provider, path, config, env)

// One `vault` block of an agent's configuration. Members are named as their keys are.
struct VaultConfig {
  struct DefaultIdentity {
    Strings aud;
    Duration ttl{};
    bool env = false;
    bool file = false;
    std::string filepath;
    StringMap extra_claims;
  };

  bool enabled = false;
  std::string address = "https://vault.service.consul:8200";
  std::string namespace_;
  std::string jwt_auth_backend_path = "jwt-nomad";
  std::string create_from_role;
  std::string ca_file;
  std::string ca_path;
  std::string cert_file;
  std::string key_file;
  std::string tls_server_name;
  bool tls_skip_verify = false;
  std::optional<DefaultIdentity> default_identity;
};
DESCRIBE(VaultConfig::DefaultIdentity, aud, ttl, env, file, filepath, extra_claims)
DESCRIBE(VaultConfig, enabled, address, namespace_, jwt_auth_backend_path, create_from_role,
         ca_file, ca_path, cert_file, key_file, tls_server_name, tls_skip_verify, default_identity)
using VaultConfigs = std::map<std::string, VaultConfig, std::less<>>;  // By the cluster's name.

// Null if the task has none of that name.
const Identity* find_identity(const Task& task, std::string_view name);
// Whether its node must fetch something for it from a server or from Vault.
bool uses_credentials(const Task& task);

// The name of a node's attribute, as in "vault.version".
std::string vault_attribute(std::string_view cluster, std::string_view fact);
// Gives each task that uses Vault an identity to log in with, and keeps it to the nodes that have
// reached that Vault.
Status bind_to_vault(Job& job, const VaultConfigs& vaults);

}  // namespace drover::model
