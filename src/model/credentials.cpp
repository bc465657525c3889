#include "model/credentials.h"

#include <algorithm>

#include "base/json.h"
#include "model/job.h"

namespace drover::model {

std::string SecretBlock::setting(std::string_view key) const {
  return text_at(parse_json(config.text).value_or(Json()), key);
}

const Identity* find_identity(const Task& task, std::string_view name) {
  if (name == kDefaultIdentity) return task.identity ? &*task.identity : nullptr;
  const auto found = std::ranges::find(task.identities, name, &Identity::name);
  return found == task.identities.end() ? nullptr : &*found;
}

bool uses_credentials(const Task& task) {
  return task.identity || !task.identities.empty() || task.vault || !task.secrets.empty();
}

std::string vault_attribute(std::string_view cluster, std::string_view fact) {
  return cluster == kDefaultVault ? fmt::format("vault.{}", fact)
                                  : fmt::format("vault.{}.{}", cluster, fact);
}

Status bind_to_vault(Job& job, const VaultConfigs& vaults) {
  for (Group& group : job.task_groups.edit()) {
    for (Task& task : group.tasks) {
      if (!task.vault) continue;
      const std::string& cluster = task.vault->cluster;
      const VaultConfig* config = lookup(vaults, cluster);
      if (config == nullptr || !config->enabled)
        return invalid("Vault {} not enabled but used in the job: give the servers a vault block",
                       quote(cluster));
      const std::string name = task.vault->identity_name();
      if (find_identity(task, name) == nullptr) {
        if (!config->default_identity)
          return invalid(
              "Task {} has a Vault block but no identity: give it one named {}, or give the "
              "servers' vault block a default_identity",
              quote(task.name), quote(name));
        const VaultConfig::DefaultIdentity& usual = *config->default_identity;
        task.identities.push_back({.name = name,
                                   .audience = usual.aud,
                                   .env = usual.env,
                                   .file = usual.file,
                                   .filepath = usual.filepath,
                                   .ttl = usual.ttl});
      }
      const std::string version = "${attr." + vault_attribute(cluster, "version") + "}";
      if (std::ranges::count(group.constraints, version, &Constraint::l_target) == 0)
        group.constraints.push_back({version, "semver", ">= 0.6.1"});
    }
  }
  return {};
}

}  // namespace drover::model
