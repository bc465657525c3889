#include "programs/sim/vault.h"

#include "base/json.h"

namespace drover::sim {
namespace {

node::Reply vault_error(int status, std::string_view message) {
  return {status, to_text(JsonObject{{"errors", JsonArray{message}}})};
}

}  // namespace

void Vault::set(Condition condition) {
  last_trouble_ = last_trouble();
  condition_ = condition;
}

void Vault::revoke_all() {
  last_trouble_ = stage_.now();
  for (auto& [name, grant] : grants_) grant.ends_at = std::min(grant.ends_at, stage_.now());
}

bool Vault::is_valid(const std::string& name) const {
  const Grant* grant = lookup(grants_, name);
  return grant != nullptr && stage_.now() < grant->ends_at &&
         (grant->parent.empty() || is_valid(grant->parent));
}

void Vault::call(const node::CallVault& call, const std::function<void(const node::Reply&)>& done) {
  const Duration way = condition_ == Condition::kSlow ? 4s : Duration(1ms);
  stage_.timeline.at(stage_.now() + way, [=, this] {
    if (way > 1ms) last_trouble_ = stage_.now() + way;
    stage_.timeline.at(stage_.now() + way, std::bind_front(done, answer(call)));
  });
}

node::Reply Vault::answer(const node::CallVault& call) {
  if (condition_ == Condition::kDown) return {0, "Connection refused"};
  if (condition_ == Condition::kSealed) return vault_error(503, "Vault is sealed");
  const Json body = parse_json(call.body).value_or(Json());
  if (call.path == "auth/jwt-nomad/login") {
    listener_.logs_in(text_at(body, "jwt"));
    return issue("");
  }
  if (!is_valid(call.token)) return vault_error(403, "permission denied: invalid token");
  if (call.path == "auth/token/renew-self") return extend(call.token);
  if (call.path == "sys/leases/renew") {
    const std::string lease = text_at(body, "lease_id");
    return is_valid(lease) ? extend(lease) : vault_error(400, "lease not found");
  }
  if (call.path == "auth/token/revoke-self") {
    stage_.say("Vault revokes {}", call.token);
    listener_.revokes(call.token);
    grants_.at(call.token).ends_at = stage_.now();
    return {204, ""};
  }
  if (call.path == "database/creds/app" && grants_.at(call.token).may_read)
    return issue(call.token);
  return vault_error(403, "permission denied");
}

node::Reply Vault::issue(const std::string& parent) {
  const bool is_token = parent.empty();
  const std::string name =
      fmt::format("{}{}-{}", kMark, is_token ? "token" : "password", grants_.size() + 1);
  grants_[name] = {parent,
                   is_token ? token_ttl : lease_ttl,
                   {},
                   is_token ? Instant::max() : stage_.now() + longest_lease,
                   !denies};
  stage_.say("Vault issues {}", name);
  return extend(name);
}

node::Reply Vault::extend(const std::string& name) {
  Grant& grant = grants_.at(name);
  grant.ends_at = std::min(stage_.now() + grant.ttl, grant.last_end);
  JsonObject terms{{"renewable", true}, {"lease_duration", (grant.ends_at - stage_.now()) / 1s}};
  if (grant.parent.empty()) {
    terms.insert({{"client_token", name},
                  {"policies", JsonArray{"app"}},
                  {"metadata", JsonObject{{"role", "app"}}}});
    return {200, to_text(JsonObject{{"auth", terms}})};
  }
  terms.insert({{"lease_id", name}, {"data", JsonObject{{"password", name}}}});
  return {200, to_text(terms)};
}

}  // namespace drover::sim
