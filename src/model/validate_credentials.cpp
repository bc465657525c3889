// Validates `identity`, `vault` and `secret` blocks.
#include <re2/re2.h>

#include <filesystem>
#include <set>

#include "base/json.h"
#include "model/validate.h"

namespace drover::model {
namespace {

void validate_change(const std::string& mode, const std::string& signal, const Place& place) {
  place.require(mode.empty() || mode == "noop" || mode == "restart" || mode == "signal",
                "change_mode", "invalid change_mode {}: it must be noop, restart or signal",
                quote(mode));
  validate_signal(signal, "change_signal", place);
}

void validate_identity(const Identity& identity, const Place& place) {
  static const RE2 kName("[-_a-zA-Z0-9]{1,128}");
  constexpr std::size_t kMostAudiences = 100;
  place.require(RE2::FullMatch(identity.name, kName), "name",
                "invalid name {}: it takes up to 128 letters, digits, hyphens and underscores, and "
                "only one identity may lack it",
                quote(identity.name));
  place.require(std::ranges::count(identity.audience, "") == 0, "aud",
                "an empty string is an invalid audience");
  place.require(
      identity.audience.size() <= kMostAudiences && join(identity.audience, "").size() <= 8U << 10U,
      "aud", "an identity has a limit of {} audiences, and 8 KiB of them", kMostAudiences);
  validate_change(identity.change_mode, identity.change_signal, place);
  place.require((identity.change_mode == "signal") != identity.change_signal.empty(),
                "change_signal",
                R"(change_signal must be given with change_mode = "signal", and only then)");
  validate_wait(identity.ttl, "ttl", "ttl", place);
  place.require(identity.ttl == 0s || identity.name != kDefaultIdentity, "ttl",
                "ttl for default identity not yet supported");
  place.require(identity.filepath.empty() || identity.file, "filepath",
                "file parameter must be true in order to specify filepath");
  const auto path = std::filesystem::path("task/" + identity.filepath).lexically_normal();
  place.require(*path.begin() == "task", "filepath", "filepath escapes the task's folder");
  const Strings taken{"task/local", "task/secrets", "task/tmp", "task/secrets/api.sock"};
  place.require(identity.filepath.empty() ||
                    (path.has_filename() && std::ranges::count(taken, path.native()) == 0),
                "filepath", "filepath names a folder, or the task API's socket");
}

void validate_secret(const SecretBlock& secret, const Task& task, const Place& place) {
  static const RE2 kName("[_a-zA-Z0-9]{1,128}");
  place.require(RE2::FullMatch(secret.name, kName), "",
                "a secret's name takes up to 128 letters, digits and underscores");
  place.require(!secret.path.empty(), "path", "secret path cannot be empty");
  const bool is_vaults = secret.provider == "vault";
  place.require(is_vaults || secret.provider == "nomad", "provider",
                R"(the provider {} is not supported: use "nomad" or "vault")",
                quote(secret.provider));
  place.require(!is_vaults || task.vault, "provider",
                R"(the provider "vault" needs a vault block)");
  const std::string_view known = is_vaults ? "engine" : "namespace";
  place.require(secret.path.find_first_of("(){}\n") == std::string::npos, "path",
                "secret path cannot contain template delimiters or parenthesis");
  const Json config = parse_json(secret.config.text).value_or(Json());
  for (const auto& setting : drover::members_of(config))
    place.at("config").require(setting.key() == known && setting.value().is_string(), setting.key(),
                               "this provider's only setting is {}, which is a string", known);
}

}  // namespace

void validate_credentials(const Task& task, const Place& place) {
  place.require(task.identities.size() <= kMaxIdentities && task.secrets.size() <= kMaxSecretBlocks,
                "", "a task has a limit of {} identities and {} secret blocks", kMaxIdentities,
                kMaxSecretBlocks);
  if (task.identity) validate_identity(*task.identity, place.at("identity"));
  std::set<std::string_view> names{kDefaultIdentity};
  for (const Identity& identity : task.identities) {
    const Place here = place.at(labelled_step("identity", identity.name));
    validate_identity(identity, here);
    here.require(names.insert(identity.name).second, "name", "Duplicate identity {}",
                 quote(identity.name));
  }
  if (task.vault)
    validate_change(task.vault->change_mode, task.vault->change_signal, place.at("vault"));
  names.clear();
  for (const SecretBlock& secret : task.secrets) {
    const Place here = place.at(labelled_step("secret", secret.name));
    validate_secret(secret, task, here);
    here.require(names.insert(secret.name).second, "", "Duplicate secret {} found",
                 quote(secret.name));
  }
}

Strings warnings_about_identities(const Task& task) {
  Strings warnings;
  if (task.vault && !task.vault->policies.empty())
    warnings.emplace_back("vault.policies has no effect: a token gets the policies of its role");
  for (const Identity& identity : task.identities) {
    const auto warn = [&](bool applies, std::string_view text) {
      if (applies) warnings.push_back(fmt::format("Identity[{}] {}", identity.name, text));
    };
    warn(identity.audience.empty(), "identities without an audience are insecure");
    warn(identity.audience.size() > 1, "it is more secure to use 1 audience per identity");
    warn(identity.ttl == 0s, "identities without an expiration are insecure");
    warn(identity.env && identity.ttl > 0s && identity.change_mode != "restart",
         R"(using env=true without change_mode="restart" leaves the task with an expired token)");
    warn(identity.name == "vault_default" && !task.vault,
         "is for Vault, but the task has no vault block");
  }
  return warnings;
}

}  // namespace drover::model
