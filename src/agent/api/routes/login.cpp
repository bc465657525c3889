// Routes that give a token for another issuer's, or for a one-time token.

#include <boost/algorithm/hex.hpp>

#include "agent/api/filter.h"
#include "agent/api/issuers.h"
#include "agent/api/routes/acl.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/sign_in.h"
#include "base/base64.h"
#include "base/digest.h"
#include "core/cluster/access/requests.h"
#include "core/cluster/sign_in/claims.h"
#include "io/net/blocking_http.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

constexpr Duration kTimeToSignIn = 10min;

Result<std::string> required_text(const Json& body, std::string_view key) {
  if (std::string text = text_at(body, key); !text.empty()) return text;
  return invalid("missing {}", key);
}

Result<Ref<AuthMethod>> method_in(const Call& call, const Json& body, std::string_view type) {
  TRY(check_not_held(call));  // The restored rules may be ones that were since withdrawn.
  const std::string name = TRY(required_text(body, "AuthMethodName"));
  Ref<AuthMethod> method = call.state().auth_method(name);
  if (method == nullptr) return invalid("auth-method {} not found", quote(name));
  if (method->type != type)
    return invalid("auth-method {} is of the type {}", quote(name), method->type);
  return method;
}

// contained: anybody may ask, so `work` gets a thread of its own, and only a few run at once.
template <class T>
Status with_issuer(Call& call, std::function<Result<T>()> work,
                   std::function<Status(Call&, const T&)> then) {
  constexpr std::int64_t kMostAtOnce = 64;
  const std::shared_ptr<void>& ticket = call.agent().logins.ticket;
  if (ticket.use_count() > kMostAtOnce) {
    call.exchange().reply(net::try_again(429, "too many logins are under way"));
    return {};
  }
  call.agent().blocking_tasks.run(
      std::move(work),
      [self = call.shared_from_this(), ticket, then = std::move(then)](const Result<T>& result) {
        const Status status = result.and_then([&](const T& value) {
          return self->health().and_then([&] { return then(*self, value); });
        });
        if (status) return;
        if (status.error().code == Error::Code::kForbidden) {
          self->send(net::refusal(401, status.error().message));
        } else {
          self->refuse(status.error());
        }
      });
  return {};
}

struct Earned {
  Json mapped;
  Refs<BindingRule> rules{};
};

// A selector that cannot be judged does not match.
Result<Earned> earned_by(const AuthMethod& method, const Refs<BindingRule>& rules,
                         const Json& claims) {
  if (method.config.logs_claims)
    log::debug("claims for the auth method {}: {}", method.name, to_text(claims));
  Earned earned{TRY(map_claims(method.config, claims))};
  std::ranges::copy_if(rules, std::back_inserter(earned.rules), [&](const Ref<BindingRule>& rule) {
    return rule->selector.empty() ||
           parse_filter(rule->selector)
               .and_then([&](const Filter& filter) { return filter(earned.mapped); })
               .value_or(false);
  });
  return earned;
}

// `use_up` runs once the claims are trusted.
Status sign_in(Call& call, const Ref<AuthMethod>& method,
               const std::function<Result<JsonObject>()>& read_claims,
               const std::function<Status()>& use_up = {}) {
  const Refs<BindingRule> rules = call.state().binding_rules_of(method->name);
  call.note_object(method->name);
  return with_issuer<Earned>(
      call, [=]() -> Result<Earned> { return earned_by(*method, rules, TRY(read_claims())); },
      [=](Call& self, const Earned& earned) -> Status {
        if (self.state().auth_method(method->name) != method ||
            self.state().binding_rules_of(method->name) != rules)
          return fail(Error::Code::kConflict,
                      "the auth method has changed meanwhile: sign in again");
        if (use_up) TRY(use_up());
        const Instant now = os::wall_time();
        const std::string secret = new_secret();
        Token token = TRY(token_for(self.state(), *method, earned.rules, earned.mapped, now));
        token.secret_digest = digest("SHA256", secret);
        send_token(self, *TRY(put_token(self.cluster(), std::move(token), now)), secret);
        return {};
      });
}

Status log_in(Call& call) {
  const Json body = TRY(call.body());
  const Ref<AuthMethod> method = TRY(method_in(call, body, "JWT"));
  const std::string jwt(trim(TRY(required_text(body, "LoginToken"))));
  return sign_in(call, method, [method, jwt] { return claims_of_jwt(*method, jwt); });
}

// As RFC 8252 asks, a program on the user's own machine may listen on any port.
bool is_same_redirect(const std::string& allowed, const std::string& asked) {
  const Result<net::Url> one = net::parse_server(allowed);
  const Result<net::Url> other = net::parse_server(asked);
  if (!one || !other || contains(asked, "@") ||
      (one->host != "localhost" && one->host != "127.0.0.1" && one->host != "::1"))
    return allowed == asked;
  return one->scheme == other->scheme && one->host == other->host &&
         net::target_in(allowed) == net::target_in(asked);
}

Result<Visit> visit_in(const Json& body, const AuthMethod& method) {
  Visit visit{TRY(required_text(body, "RedirectURI")), TRY(required_text(body, "ClientNonce")),
              text_at(body, "State")};
  if (std::ranges::none_of(method.config.redirects, [&](const std::string& each) {
        return is_same_redirect(each, visit.redirect);
      }))
    return invalid("{} is not among the method's AllowedRedirectURIs", quote(visit.redirect));
  return visit;
}

std::string label_of(const AuthMethod& method, const Visit& visit) {
  return to_text(JsonArray{"OIDC state", method.name, visit.redirect, visit.nonce});
}

// The state is sealed and holds all that the second step needs. So strangers can fill no table,
// and a visit outlasts a change of leader.
Status begin_visit(Call& call) {
  const Json body = TRY(call.body());
  const Ref<AuthMethod> method = TRY(method_in(call, body, "OIDC"));
  Visit visit = TRY(visit_in(body, *method));
  visit.verifier = trim(encode_base64_url(os::random_bytes(32)), "=");
  const std::string kept =
      fmt::format("{} {}", format_instant(os::wall_time() + kTimeToSignIn), visit.verifier);
  visit.state = to_hex(call.server().config().cipher.seal(kept, label_of(*method, visit)));
  return with_issuer<std::string>(
      call, [method, visit] { return address_to_visit(method->config, visit); },
      [](Call& self, const std::string& address) {
        self.reply(json_text(types::AuthUrl{address}));
        return Status();
      });
}

Status complete_visit(Call& call) {
  const Json body = TRY(call.body());
  const Ref<AuthMethod> method = TRY(method_in(call, body, "OIDC"));
  const Cipher& cipher = call.server().config().cipher;
  Visit visit = TRY(visit_in(body, *method));
  const Grant grant{TRY(required_text(body, "Code")), text_at(body, "Iss")};
  const bool is_hex = visit.state.size() % 2 == 0 &&
                      visit.state.find_first_not_of("0123456789abcdef") == std::string::npos;
  const Strings kept = split(
      cipher.open(is_hex ? boost::algorithm::unhex(visit.state) : "", label_of(*method, visit))
          .value_or(""),
      " ");
  const Instant until = parse_instant(kept[0]).value_or(Instant{});
  if (until < os::wall_time())
    return invalid(
        "the State is not of a sign-in that began within {}, with this ClientNonce and RedirectURI",
        format_duration(kTimeToSignIn));
  visit.verifier = kept[1];

  const std::string& sealed = method->config.client_secret;
  const std::optional<std::string> secret =
      sealed.empty() ? "" : cipher.open(sealed, kClientSecretLabel);
  if (!secret)
    return unavailable(
        "the method's OIDCClientSecret was sealed with another key file: set it again");
  return sign_in(
      call, method,
      [method, secret, visit, grant] { return claims_of_grant(*method, *secret, visit, grant); },
      [&used = call.agent().logins.used_visits, verifier = visit.verifier, until]() -> Status {
        std::erase_if(used, [now = os::wall_time()](const auto& each) {
          return each.second + kTimeToSignIn < now;
        });
        if (used.emplace(verifier, until).second) return {};
        return fail(Error::Code::kForbidden, "this sign-in has been completed already");
      });
}

Status make_one_time_token(Call& call) {
  Logins& logins = call.agent().logins;
  const Instant now = os::wall_time();
  const Uuid accessor = call.token()->accessor;
  std::erase_if(logins.one_time_tokens, [&](const auto& each) {
    return each.second.accessor == accessor || each.second.expires_at <= now;
  });
  const std::string secret = new_secret();
  logins.one_time_tokens[digest("SHA256", secret)] = {accessor, secret_in(call.request()),
                                                      now + kTimeToSignIn};
  const Index index = call.state().counters().index;
  call.reply_durably(json_text(
      types::OneTimeReceipt{{secret, accessor.text(), now + kTimeToSignIn, index, index}, index}));
  return {};
}

Status exchange_one_time_token(Call& call) {
  const std::string secret = TRY(required_text(TRY(call.body()), "OneTimeSecretID"));
  const auto found = call.agent().logins.one_time_tokens.extract(digest("SHA256", secret));
  const Instant now = os::wall_time();
  if (!found || found.mapped().expires_at <= now) return denied();
  const Ref<Token> token = TRY(credential_for(call.state(), found.mapped().secret, now)).token;
  call.note_object(token->accessor.text());
  call.reply_durably(json_text(types::ExchangedToken{
      token_view(call.state(), *token, found.mapped().secret), call.state().counters().index}));
  return {};
}

}  // namespace

Routes login_routes() {
  using namespace needs;
  using enum Verb;
  return {
      {kWrite, "/v1/acl/login", if_enabled<log_in>, kNothing},
      {kQuestion, "/v1/acl/oidc/auth-url", if_enabled<begin_visit>, kNothing},
      {kWrite, "/v1/acl/oidc/complete-auth", if_enabled<complete_visit>, kNothing},
      {kWrite, "/v1/acl/token/onetime", if_enabled<make_one_time_token>, kSelf.and_also(has_token)},
      {kWrite, "/v1/acl/token/onetime/exchange", if_enabled<exchange_one_time_token>, kNothing}};
}

}  // namespace drover::api
