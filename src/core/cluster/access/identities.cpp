#include "core/cluster/access/identities.h"

#include "base/jwt.h"
#include "model/variable.h"

namespace drover::cluster {
namespace {

std::int64_t unix_seconds(Instant instant) { return instant.time_since_epoch() / 1s; }

void add_vault_claims(JsonObject& claims, const model::Vault& vault,
                      const model::ServerConfig& config, StringMap facts) {
  if (!vault.role.empty()) claims["vault_role"] = vault.role;
  if (!vault.namespace_.empty()) claims["vault_namespace"] = vault.namespace_;
  const model::VaultConfig* server = lookup(config.vaults, vault.cluster);
  if (server == nullptr || !server->default_identity ||
      server->default_identity->extra_claims.empty())
    return;
  facts.insert({{"vault.cluster", vault.cluster},
                {"vault.namespace", vault.namespace_},
                {"vault.role", vault.role}});
  JsonObject& extra = claims["extra_claims"].emplace_object();
  for (const auto& [name, text] : server->default_identity->extra_claims) {
    extra[name] = fill_in_references(text, [&](std::string_view reference) {
      const std::string* fact = lookup(facts, reference);
      return fact == nullptr ? fmt::format("${{{}}}", reference) : *fact;
    });
  }
}

}  // namespace

Result<JsonObject> claims_for(const State& state, const model::ServerConfig& config,
                              const IdentityRequest& request, Instant now) {
  const Ref<Alloc> alloc = state.alloc(request.alloc);
  if (alloc == nullptr || alloc->node != request.node || alloc->ended())
    return fail(Error::Code::kForbidden,
                "the servers know of no such live allocation on this node");
  const model::Job& job = state.version(alloc->version)->spec;
  const model::Task* task = state.group_of(*alloc).find_task(request.task);
  const model::Identity* identity =
      task == nullptr ? nullptr : model::find_identity(*task, request.name);
  if (identity == nullptr) return not_found("the task has no identity {}", quote(request.name));

  const model::Workload who = model::workload_of(job, alloc->slot.group, task->name);
  JsonObject claims{
      {"sub",
       join({job.region, who.namespace_, who.job, who.group, who.task, identity->name}, ":")},
      {"jti", request.token_id.text()},
      {"iat", unix_seconds(now)},
      {"nbf", unix_seconds(now)},
      {"nomad_allocation_id", alloc->id.text()},
      {"nomad_job_id", who.job},
      {"nomad_namespace", who.namespace_},
      {"nomad_task", who.task}};
  const Strings& audience = identity->audience;
  if (audience.size() == 1) claims["aud"] = audience[0];
  if (audience.size() > 1) claims["aud"] = JsonArray(audience.begin(), audience.end());
  if (identity->ttl > 0s) claims["exp"] = unix_seconds(now + identity->ttl);
  if (!config.oidc_issuer.empty()) claims["iss"] = config.oidc_issuer;
  if (!task->vault || task->vault->identity_name() != identity->name) return claims;
  const model::Node& node = state.node(alloc->node)->node;
  add_vault_claims(claims, *task->vault, config,
                   {{"job.region", job.region},
                    {"job.namespace", who.namespace_},
                    {"job.id", who.job},
                    {"alloc.id", alloc->id.text()},
                    {"group.name", who.group},
                    {"task.name", who.task},
                    {"node.id", node.id.text()},
                    {"node.datacenter", node.datacenter},
                    {"node.pool", node.node_pool},
                    {"node.class", node.node_class}});
  return claims;
}

Result<Bearer> bearer_of(const State& state, const std::string& token, Instant now) {
  const Jwt jwt = TRY(Jwt::parse(token));
  const Ref<RootKey> key = state.root_key(Uuid::parse(jwt.key_id()).value_or(Uuid{}));
  if (key == nullptr || key->public_key.empty()) return invalid("its key is not in the keyring");
  const Json claims = TRY(jwt.claims_signed_by(TRY(JwtKey::from_jwk(key->public_key))));
  if (at(claims, "exp").is_number() && integer_at(claims, "exp") < unix_seconds(now))
    return invalid("it has expired");
  const Uuid id = Uuid::parse(text_at(claims, "nomad_allocation_id")).value_or(Uuid{});
  Bearer bearer{id,
                {text_at(claims, "nomad_namespace"), text_at(claims, "nomad_job_id"), "",
                 text_at(claims, "nomad_task")}};
  // After a restore, a node may run an allocation that the state lacks.
  if (const Ref<Alloc> alloc = state.alloc(id); alloc != nullptr && !alloc->ended()) {
    bearer.workload.group = alloc->slot.group;
  } else if (const Ref<ReportedAlloc> reported = state.reported_alloc(id)) {
    bearer.workload.group = reported->group;
  } else {
    return invalid("its allocation has ended");
  }
  return bearer;
}

}  // namespace drover::cluster
