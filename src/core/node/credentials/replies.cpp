// What comes of the answers of servers and of Vault.
#include <algorithm>

#include "base/probe.h"
#include "core/node/credentials/keeper.h"
#include "core/node/secrets.h"

namespace drover::node {
namespace {

// What stays of a credential that is being replaced.
Credential superseded_copy(const Credential& credential) {
  return {.query = credential.query,
          .due = credential.is_renewable ? credential.due
                                         : credential.expires_at.value_or(Instant::max()),
          .lease = credential.lease,
          .token = credential.token,
          .ttl = credential.ttl,
          .expires_at = credential.expires_at,
          .is_renewable = credential.is_renewable,
          .is_superseded = true};
}

}  // namespace

// Chance keeps replicas that began together from calling together.
Duration Keeper::share_of(Duration whole, int least_percent, int most_percent) {
  return (whole / 100 * least_percent) +
         Duration(random_.below((whole / 100 * (most_percent - least_percent)).count()));
}

void Keeper::take_reply(Entry& entry, Credential& credential, const Reply& reply, Now now) {
  if (credential.is_revoked) {
    take_reply_after_end(entry, credential, reply, now.steady);
  } else if (!try_to_take(entry, credential, reply, now)) {
    note_failure(entry, credential, reply, now.steady);
    if (credential.query.kind == model::Query::Kind::kSecret && reply.status == 403 &&
        is_refusal(reply))
      take_denial(entry, credential, now.steady);
  }
}

bool Keeper::try_to_take(Entry& entry, Credential& credential, const Reply& reply, Now now) {
  const bool is_good = reply.status / 100 == 2;
  if (credential.asks_server()) {
    if (is_good) take_identity(entry, credential, reply.body);
    return is_good;
  }
  const Result<Json> answer = parse_json(reply.status == 204 ? "null" : reply.body);
  const Grant grant = grant_in(answer.value_or(Json()));
  if (credential.is_renewable && is_refusal(reply)) {
    take_refused_renewal(entry, credential, reply, now.steady);
  } else if (credential.is_renewable) {
    if (!is_good || (grant.lease.empty() && grant.token.empty())) return false;
    take_renewal(entry, credential, grant);
    changed_.insert(entry.holder);
  } else if (credential.query.kind == model::Query::Kind::kSecret && !credential.versioned_mount) {
    // A token with no right in a mount is not told of it. The read itself is then refused by name.
    if (!is_good && !is_refusal(reply)) return false;
    credential.versioned_mount = versioned_mount_in(answer.value_or(Json()));
  } else {
    const bool is_empty_list =
        is_refusal(reply) && reply.status == 404 && credential.query.name.starts_with("list ");
    if (!(is_good || is_empty_list) || !answer || (credential.needs_login() && grant.token.empty()))
      return false;
    take_value(entry, credential, *answer, now);
  }
  return true;
}

// A login may have been under way when its task ended.
void Keeper::take_reply_after_end(Entry& entry, Credential& credential, const Reply& reply,
                                  Instant now) {
  const bool is_good = reply.status / 100 == 2;
  if (credential.token.empty()) {
    if (is_good) credential.token = grant_in(parse_json(reply.body).value_or(Json())).token;
  } else if (is_good || is_refusal(reply)) {
    credential.token.clear();
  } else {
    probe<"a revocation waits for Vault">();
    note_failure(entry, credential, reply, now);
    return;
  }
  changed_.insert(entry.holder);
}

void Keeper::take_identity(Entry& entry, Credential& credential, const std::string& token) {
  const model::Task& task = *entry.needs->task;
  const bool is_for_login = credential.needs_login();
  const Duration ttl =
      model::find_identity(task, is_for_login ? task.vault->identity_name() : credential.query.name)
          ->ttl;
  if (is_for_login) {
    credential.login_identity = token;
    credential.login_identity_until =
        credential.called_at + (ttl == 0s ? 1min : std::min<Duration>(ttl / 2, 1min));
    return;
  }
  credential.text = token;
  credential.trouble.reset();
  credential.due = ttl == 0s ? Instant::max()
                             : credential.called_at + std::max<Duration>(share_of(ttl, 50, 55), 1s);
  if (ttl > 0s) credential.expires_at = credential.called_at + ttl;
  changed_.insert(entry.holder);
}

// Near its maximum TTL, Vault grants less and less. It is then replaced, in time for replicas to
// take turns.
void Keeper::take_renewal(const Entry& entry, Credential& credential, const Grant& grant) {
  credential.trouble.reset();
  credential.was_renewed = true;
  credential.expires_at = credential.called_at + grant.ttl;
  credential.is_renewable = grant.is_renewable && grant.ttl > credential.ttl / 100 * 30;
  probe<"a lease nears its maximum TTL">(!credential.is_renewable);
  credential.due = credential.called_at + (credential.is_renewable ? share_of(grant.ttl, 40, 50)
                                                                   : share_of(grant.ttl, 0, 25));
  // No new lease would outlast a token that is left to expire.
  const bool ends_with_token =
      entry.lets_token_expire() &&
      entry.login()->expires_at.value_or(Instant::max()) <= *credential.expires_at + 2s;
  if (!credential.is_renewable && credential.is_superseded) credential.due = *credential.expires_at;
  if (!credential.is_renewable && !credential.is_superseded && ends_with_token)
    credential.due = *credential.expires_at + 2s;
}

void Keeper::take_refused_renewal(Entry& entry, Credential& credential, const Reply& reply,
                                  Instant now) {
  probe<"Vault refuses a renewal">();
  const bool is_token = !credential.token.empty();
  const bool is_gone =
      reply.status != 403 || says_token_has_ended(reply) || (is_token && credential.was_renewed);
  credential.is_renewable = false;
  credential.trouble.reset();
  if (is_gone) credential.expires_at = now;
  // Otherwise it may be good, and the token not allowed to renew it.
  const Instant end = credential.expires_at.value_or(now);
  credential.due = credential.is_superseded ? end : end - share_of(credential.ttl, 15, 25);
  if (!is_gone) {
    credential.trouble = {
        fmt::format("Vault does not let it use {}, which the policy \"default\" allows. The role "
                    "{} has given it the policies {}",
                    is_token ? "auth/token/renew-self" : "sys/leases/renew", quote(entry.role),
                    join(entry.policies, ", ")),
        "vault read " + model::shell_word(login_mount(entry) + "/role/" + entry.role), now};
  }
  if (reply.status == 403 && !is_token) check_token_soon(entry, now);
  changed_.insert(entry.holder);
}

// A token keeps the policies that its role had at the login. So a task that has never run, and
// loses nothing by it, logs in again now and then.
void Keeper::take_denial(Entry& entry, const Credential& secret, Instant now) {
  Credential* login = entry.find({model::Query::Kind::kVaultToken, ""});
  const Duration pause = std::clamp<Duration>((now - secret.trouble->since) / 2, 5s, 1min);
  if (login == nullptr || login->call != 0 || login->needs_login() != entry.lets_token_expire())
    return;
  if (entry.needs->has_run || entry.needs->is_running || now < entry.logged_in_at + pause) {
    check_token_soon(entry, now);
    return;
  }
  probe<"a denied task logs in again">();
  login->is_renewable = false;
  login->due = now;
}

void Keeper::check_token_soon(Entry& entry, Instant now) {
  Credential* login = entry.find({model::Query::Kind::kVaultToken, ""});
  if (login != nullptr && login->is_renewable && !login->trouble)
    login->due = std::min(login->due, now);
}

void Keeper::take_value(Entry& entry, Credential& credential, const Json& answer, Now now) {
  const Grant grant = grant_in(answer);
  const bool is_login = credential.needs_login();
  const Credential before = credential;
  const bool is_leased = !grant.lease.empty() || !grant.token.empty();
  credential = {.query = before.query,
                .text = is_login ? grant.token : to_text(answer),
                .versioned_mount = before.versioned_mount,
                .lease = grant.lease,
                .token = grant.token,
                .ttl = grant.ttl};
  credential.is_renewable = grant.is_renewable && grant.ttl > 0s &&
                            !(is_login && entry.needs->task->vault->allow_token_expiration);
  if (grant.ttl > 0s) credential.expires_at = before.called_at + grant.ttl;
  if (credential.is_renewable) {
    credential.due = before.called_at + share_of(grant.ttl, 40, 50);
  } else if (is_login || (is_leased && grant.ttl == 0s)) {
    credential.due = Instant::max();
  } else if (is_leased) {
    credential.due = before.called_at + share_of(grant.ttl, 75, 85);
  } else {
    credential.due =
        now.steady +
        share_of(refresh_interval(SecretRequest::in(before.query), answer, now.wall), 100, 105);
    // Each answer has an id of its own, which is no change to the secret.
    if (const Result<Json> old = parse_json(before.text);
        old && at(*old, "data") == at(answer, "data"))
      credential.text = before.text;
  }
  changed_.insert(entry.holder);
  if (!is_login) return;
  entry.logged_in_at = now.steady;
  if (!before.token.empty()) {
    Credential old = superseded_copy(before);
    // A task that has never run, and still lacks a secret, cannot have been given it.
    old.is_revoked =
        !entry.needs->has_run && std::ranges::any_of(entry.held, [](const Credential& each) {
          return each.query.kind == model::Query::Kind::kSecret && each.text.empty() &&
                 each.trouble;
        });
    if (old.is_revoked) old.due = now.steady;
    entry.held.push_back(std::move(old));
  }
  take_token(entry, at(answer, "auth"), now.steady);
}

// Leases end with the token that they were made with, so each is made again.
void Keeper::take_token(Entry& entry, const Json& auth, Instant now) {
  entry.role = text_at(at(auth, "metadata"), "role");
  entry.policies.clear();
  for (const Json& policy : items_at(auth, "policies"))
    entry.policies.push_back(to_display_text(policy));
  std::vector<Credential> older;
  for (Credential& secret : entry.held) {
    if (secret.query.kind != model::Query::Kind::kSecret || secret.is_superseded) continue;
    const bool is_leased = !secret.lease.empty() || !secret.token.empty();
    if (secret.is_renewable) older.push_back(superseded_copy(secret));
    if (!is_leased && !secret.trouble && secret.call == 0) continue;
    probe<"a secret is read again with a new token">(is_leased);
    secret.is_renewable = false;
    secret.follows_token = is_leased;
    secret.call = 0;
    secret.due = now;
  }
  entry.held.insert(entry.held.end(), older.begin(), older.end());
}

void Keeper::note_failure(Entry& entry, Credential& credential, const Reply& reply, Instant now) {
  constexpr Duration kLongestPause = 10s;
  constexpr Duration kPatience = 30s;
  const bool is_refused = !credential.asks_server() && is_refusal(reply);
  Credential::Trouble trouble =
      credential.is_superseded ? Credential::Trouble{} : trouble_in(entry, credential, reply);
  trouble.since = credential.trouble ? credential.trouble->since : now;
  trouble.failures = credential.trouble ? credential.trouble->failures + 1 : 1;
  trouble.is_lasting = is_refused || now - trouble.since >= kPatience;

  // The mount, or the right to see it, may be what is mended next.
  if (is_refused) credential.versioned_mount.reset();
  if (is_refused || credential.login_identity_until <= now) credential.login_identity.clear();
  // While there is something to save, the pauses stay well within what is left of it.
  Duration pause = std::min<Duration>(125ms * (1U << std::min(trouble.failures, 7)), kLongestPause);
  if (credential.expires_at > now && !credential.is_revoked)
    pause = std::min(pause, std::max<Duration>((*credential.expires_at - now) / 4, 250ms));
  credential.due = now + share_of(pause, 75, 100);
  credential.follows_token = false;
  credential.trouble = std::move(trouble);
}

Credential::Trouble Keeper::trouble_in(const Entry& entry, const Credential& credential,
                                       const Reply& reply) const {
  if (credential.asks_server()) return {"No server has signed its identity: " + reply.body, ""};
  std::string failure = describe_failure(reply);
  const std::string remedy = is_refusal(reply) ? "" : "vault status";
  if (credential.needs_login()) {
    const std::string role = role_of(entry);
    const std::string path = login_mount(entry) + (role.empty() ? "/config" : "/role/" + role);
    return {fmt::format("It cannot log in at {} with {}. {}", login_mount(entry),
                        role.empty() ? "the default role" : "the role " + quote(role), failure),
            remedy.empty() ? "vault read " + model::shell_word(path) : remedy};
  }
  if (credential.query.kind == model::Query::Kind::kVaultToken)
    return {"Its Vault token cannot be renewed. " + failure, remedy};

  const SecretRequest request = SecretRequest::in(credential.query);
  const bool* hides = lookup(entry.needs->secrets, credential.query);
  const bool is_hidden = hides == nullptr || *hides;
  Secrets hidden;  // Vault may quote what it was sent.
  for (const auto& [key, value] : request.data) hidden.add("${" + key + "}", value);
  if (is_hidden) hidden.add("${path}", request.path);
  const std::string name = is_hidden ? "a secret" : request.label();
  failure =
      fmt::format("{}: {}", credential.is_renewable ? "It cannot renew the lease of " + name : name,
                  hidden.hide_in(failure));
  if (reply.status != 403 || !is_refusal(reply) || says_token_has_ended(reply))
    return {failure, remedy};
  CallVault call;
  request.fill_in(call, credential.versioned_mount.value_or(""));
  const auto own = std::ranges::find_if(entry.policies,
                                        [](const std::string& name) { return name != "default"; });
  return {fmt::format("{}. The role {} has given it the policies {}, of which none allows {}",
                      failure, quote(entry.role), join(entry.policies, ", "),
                      is_hidden ? "it" : quote(split(call.path, "?")[0])),
          own == entry.policies.end()
              ? "vault read " + model::shell_word(login_mount(entry) + "/role/" + entry.role)
              : "vault policy read " + model::shell_word(*own)};
}

}  // namespace drover::node
