// Routes for policies and tokens.

#include "agent/api/types/acl.h"

#include <algorithm>
#include <set>

#include "agent/api/listing.h"
#include "agent/api/routes/acl.h"
#include "agent/api/routes/routes.h"
#include "base/digest.h"
#include "base/reflect.h"
#include "formats/policy_file.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

const Strings kTypeNames{"client", "management", "join"};

types::Policy policy_view(const Policy& policy, bool whole) {
  const model::Workload& tasks = policy.workload;
  return {policy.name,
          policy.description,
          whole ? std::optional(policy.text) : std::nullopt,
          tasks.namespace_.empty() ? std::nullopt
                                   : std::optional(types::Workload{tasks.namespace_, tasks.job,
                                                                   tasks.group, tasks.task}),
          policy.stamps.create_index,
          policy.stamps.modify_index};
}

bool holds_policy(const Call& call, const std::string& name) {
  return std::ranges::count(call.credential().policies, name) > 0;
}

template <bool OnlyOwn>
Status list_policies(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<Policy>& policy : call.state().policies()) {
      if (policy->name.starts_with(call.parameter("prefix")) &&
          (holds_policy(call, policy->name) || (!OnlyOwn && call.access().is_management())))
        entries.push_back({policy->name, [policy](JsonWriter& to) {
                             write_json(to, policy_view(*policy, false));
                           }});
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_policy(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) -> Status {
    const Ref<Policy> policy = call.state().policy(call.subject());
    if (policy == nullptr) return not_found("ACL policy not found");
    write_json(out, policy_view(*policy, true));
    return {};
  });
}

Status put_policy(Call& call) {
  const Json body = TRY(call.body());
  const auto tasks = from_json<types::Workload>(at(body, "JobACL"));
  if (text_at(body, "Name") != call.subject())
    return invalid("ACL policy name does not match request path");
  const std::string text = text_at(body, "Rules");
  TRY(cluster::put_policy(call.cluster(),
                          {.name = call.subject(),
                           .description = text_at(body, "Description"),
                           .text = text,
                           .rules = TRY(formats::read_policy(call.subject(), text)),
                           .workload = {tasks.Namespace, tasks.JobID, tasks.Group, tasks.Task}},
                          os::wall_time()));
  call.reply_durably("null");
  return {};
}

Status delete_policy(Call& call) {
  TRY(cluster::delete_policy(call.cluster(), call.subject(), os::wall_time()));
  call.reply_durably("null");
  return {};
}

Status list_tokens(Call& call) {
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<Token>& token : call.state().tokens()) {
      if (token->accessor.text().starts_with(call.parameter("prefix")))
        entries.push_back({fmt::format("{:020}", token->serial), [&call, token](JsonWriter& to) {
                             write_json(to, token_view(call.state(), *token));
                           }});
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_token(Call& call) {
  return about_record(call, Topic::kAccess, &State::token, "ACL token",
                      [&call](JsonWriter& out, const Token& token) {
                        write_json(out, token_view(call.state(), token));
                        return Status();
                      });
}

Status read_own_token(Call& call) {
  if (!has_token(call)) return not_found("a task's identity is no ACL token");
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    write_json(out, token_view(call.state(), *call.token(), secret_in(call.request())));
    return Status();
  });
}

Status read_capabilities(Call& call) {
  using model::Domain;
  return call.query(Topic::kAccess, [&call](JsonWriter& out) {
    const auto granted = [&](Domain domain, const std::string& subject) {
      Strings all = model::grants_in(domain);
      std::erase_if(all, [&](const std::string& each) {
        return each == "deny" || each.starts_with("policy:") ||
               !call.access().allows(domain, subject, each);
      });
      return all;
    };
    types::Capabilities view{
        .ACLs = call.agent().has_acls(),
        .Management = call.access().is_management(),
        .Node = granted(Domain::kNode, ""),
        .Operator = granted(Domain::kOperator, ""),
        .Agent = granted(Domain::kAgent, ""),
        .ListsVariables = call.access().allows_somewhere(Domain::kVariables, "list")};
    for (const Ref<Scope>& scope : call.state().scopes(ScopeKind::kNamespace)) {
      if (const Strings some = granted(Domain::kNamespace, scope->name); !some.empty())
        view.Namespaces.push_back({scope->name, some});
    }
    write_json(out, view);
    return Status();
  });
}

Result<std::optional<Instant>> expiry_in(const Json& body, const formats::AclConfig& limits,
                                         Instant now) {
  Duration ttl = TRY(duration_at(body, "ExpirationTTL"));
  if (const std::string text = text_at(body, "ExpirationTime"); !text.empty()) {
    if (ttl != 0s) return invalid("give ExpirationTTL or ExpirationTime, not both");
    if (!parse_instant(text)) return invalid("ExpirationTime is not a time in RFC 3339");
    ttl = *parse_instant(text) - now;
  }
  if (ttl == 0s) return std::nullopt;
  if (ttl >= limits.token_min_expiration_ttl && ttl <= limits.token_max_expiration_ttl)
    return now + ttl;
  return invalid("expiration time cannot be less than {} or more than {} in the future (was {})",
                 format_duration(limits.token_min_expiration_ttl),
                 format_duration(limits.token_max_expiration_ttl), format_duration(ttl));
}

Result<std::vector<Uuid>> roles_in(const State& state, const Json& body) {
  std::vector<Uuid> ids;
  std::set<Uuid> seen;
  for (const auto& [id, name] : from_json<std::vector<types::RoleLink>>(at(body, "Roles"))) {
    const Ref<AclRole> role =
        id.empty() ? state.role_named(name) : state.role(Uuid::parse(id).value_or(Uuid{}));
    if (role == nullptr) return invalid("cannot find role {}", quote(id.empty() ? name : id));
    if (seen.insert(role->id).second) ids.push_back(role->id);
  }
  return ids;
}

Status put_token(Call& call) {
  const Json body = TRY(call.body());
  const Instant now = os::wall_time();
  const std::string type = text_at(body, "Type");
  if (type != "client" && type != "management")
    return invalid("token type must be client or management");

  Token token{.name = text_at(body, "Name"),
              .type = type == "client" ? TokenType::kClient : TokenType::kManagement,
              .is_global = flag_at(body, "Global"),
              .roles = TRY(roles_in(call.state(), body))};
  if (const Status read =
          reflect::read<reflect::Keys::kNomad>(at(body, "Policies"), token.policies);
      !read)
    return reflect::under("Policies", read.error());
  if (text_at(body, "AccessorID") != call.subject())
    return invalid("ACL token accessor does not match request path");
  const std::string secret = call.subject().empty() ? new_secret() : "";
  if (call.subject().empty()) {
    if (!text_at(body, "SecretID").empty()) return invalid("a token's secret cannot be chosen");
    token.secret_digest = digest("SHA256", secret);
    token.expires_at = TRY(expiry_in(body, call.agent().acl, now));
  } else {
    token.accessor = TRY(call.subject_id());
  }
  send_token(call, *TRY(cluster::put_token(call.cluster(), std::move(token), now)), secret);
  return {};
}

Status delete_token(Call& call) {
  TRY(cluster::delete_token(call.cluster(), TRY(call.subject_id()), os::wall_time()));
  call.reply_durably("null");
  return {};
}

Status bootstrap(Call& call) {
  const std::string given(trim(text_at(TRY(call.body()), "BootstrapSecret")));
  if (!given.empty() && !Uuid::parse(given))
    return invalid("invalid acl token: the secret must be a UUID");
  const std::string secret = given.empty() ? new_secret() : given;
  const std::string reset = os::read_value(call.agent().bootstrap_reset_file).value_or("");
  send_token(
      call,
      *TRY(cluster::bootstrap_acls(call.cluster(), digest("SHA256", secret),
                                   parse_integer<Index>(reset).value_or(0), os::wall_time())),
      secret);
  return {};
}

Status make_join_token(Call& call) {
  constexpr Duration kUsualTtl = 5min;
  constexpr Duration kLongestTtl = 24h * 366;
  const Json body = TRY(call.body());
  const Duration ttl = TRY(duration_at(body, "TTL"));
  if (ttl < 0s || ttl > kLongestTtl)
    return invalid("TTL must be from 0 to {}", format_duration(kLongestTtl));
  std::string pool = text_at(body, "NodePool");
  if (pool.empty()) pool = "default";
  const std::string secret = new_secret();
  const Instant now = os::wall_time();
  const Ref<Token> token =
      TRY(cluster::put_token(call.cluster(),
                             {.secret_digest = digest("SHA256", secret),
                              .name = "Join token for node pool " + pool,
                              .type = TokenType::kJoin,
                              .expires_at = now + (ttl == 0s ? kUsualTtl : ttl),
                              .pins = {text_at(body, "NodeName"), pool == "all" ? "" : pool}},
                             now));
  call.note_object(token->accessor.text());
  call.reply_durably(
      json_text(types::JoinToken{secret, token->accessor.text(), *token->expires_at}));
  return {};
}

bool is_someone(const Call& call) { return has_token(call) || is_workload(call); }
bool is_own_token(const Call& call) {
  return has_token(call) && call.token()->accessor.text() == call.subject();
}
bool is_own_policy(const Call& call) { return holds_policy(call, call.subject()); }

}  // namespace

std::string new_secret() { return Uuid{os::random_seed(), os::random_seed()}.text(); }

types::Token token_view(const State& state, const Token& token, const std::string& secret) {
  std::optional<std::vector<types::RoleLink>> roles;
  if (!token.roles.empty()) roles.emplace();
  for (const Uuid id : token.roles) {
    if (const Ref<AclRole> role = state.role(id)) roles->push_back({id.text(), role->name});
  }
  return {.AccessorID = token.accessor.text(),
          .SecretID = secret,
          .Name = token.name,
          .Type = kTypeNames.at(static_cast<std::size_t>(token.type)),
          .Policies = token.policies,
          .Roles = std::move(roles),
          .Global = token.is_global,
          .CreateTime = token.stamps.create_time,
          .ExpirationTime = token.expires_at,
          .ExpirationTTL = token.expires_at
                               ? format_duration(std::chrono::round<std::chrono::seconds>(
                                     *token.expires_at - token.stamps.create_time))
                               : "",
          .CreateIndex = token.stamps.create_index,
          .ModifyIndex = token.stamps.modify_index};
}

void send_token(Call& call, const Token& token, const std::string& secret) {
  call.note_object(token.accessor.text());
  call.reply_durably(json_text(token_view(call.state(), token, secret)));
}

Result<Duration> duration_at(const Json& body, std::string_view key) {
  const Json& value = at(body, key);
  if (is_zero(value) || value.is_int64()) return Duration(integer_at(body, key));
  if (const std::optional<Duration> duration = parse_duration(to_display_text(value)))
    return *duration;
  return invalid(R"({} is not a duration such as "8h")", key);
}

Result<Uuid> id_to_update(const Call& call, const Json& body) {
  const std::string text = text_at(body, "ID");
  if (!call.subject().empty() && text != call.subject())
    return invalid("the ID does not match request path");
  const Uuid id = Uuid::parse(text).value_or(Uuid{});
  if (!id && !text.empty()) return invalid("no record has the ID {}", quote(text));
  return id;
}

Routes acl_routes() {
  using namespace needs;
  using enum Verb;
  return {
      {kWrite, "/v1/acl/bootstrap", if_enabled<bootstrap>, kNothing},
      {kRead, "/v1/acl/capabilities", read_capabilities, kSelf},
      {kRead, "/v1/acl/policies", if_enabled<list_policies<false>>, kSelf},
      {kRead, "/v1/acl/policy/self", if_enabled<list_policies<true>>, kSelf.and_also(is_someone)},
      {kRead, "/v1/acl/policy/*", if_enabled<read_policy>, kManagement.or_else(is_own_policy)},
      {kWrite, "/v1/acl/policy/*", if_enabled<put_policy>, kManagement},
      {kDelete, "/v1/acl/policy/*", if_enabled<delete_policy>, kManagement},
      {kRead, "/v1/acl/tokens", if_enabled<list_tokens>, kManagement},
      {kWrite, "/v1/acl/token", if_enabled<put_token>, kManagement},
      {kRead, "/v1/acl/token/self", if_enabled<read_own_token>, kSelf.and_also(is_someone)},
      {kRead, "/v1/acl/token/*", if_enabled<read_token>, kManagement.or_else(is_own_token)},
      {kWrite, "/v1/acl/token/*", if_enabled<put_token>, kManagement},
      {kDelete, "/v1/acl/token/*", if_enabled<delete_token>, kManagement},
      {kWrite, "/v1/acl/identity/client-introduction-token", if_enabled<make_join_token>,
       of_nodes("write")}};
}

}  // namespace drover::api
