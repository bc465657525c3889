#include "core/node/credentials/keeper.h"

#include <algorithm>

#include "base/codec.h"
#include "core/node/credentials/deliveries.h"
#include "core/node/layout.h"

namespace drover::node {
namespace {

constexpr std::string_view kCredentialsLabel = "credentials";

}  // namespace

Credential* Keeper::Entry::find(const model::Query& query) {
  const auto found = std::ranges::find_if(
      held, [&](const Credential& each) { return !each.is_superseded && each.query == query; });
  return found == held.end() ? nullptr : &*found;
}

const Credential* Keeper::Entry::login() const {
  const Credential* found = const_cast<Entry*>(this)->find({model::Query::Kind::kVaultToken, ""});
  return found == nullptr || found->token.empty() ? nullptr : found;
}

// As in Nomad, a token that cannot be renewed is not replaced either.
bool Keeper::Entry::lets_token_expire() const {
  return login() != nullptr && login()->due == Instant::max();
}

// With another key, the credentials are lost. Their tasks are then given new ones.
void Keeper::load(const SealedCredentials& stored, Now now) {
  const std::optional<std::string> bytes = config_.cipher.open(stored.bytes, kCredentialsLabel);
  const Result<TaskCredentials> read = bytes ? from_bytes<TaskCredentials>(*bytes) : invalid("");
  if (!read) {
    output_.changes[stored.serial] = std::nullopt;
    return;
  }
  Entry& entry = entries_[read->holder] = {*read, stored.serial};
  agenda_.emplace(entry.wake_at = now.steady, entry.holder);
}

void Keeper::follow(const Holder& holder, Needs needs, Now now) {
  using enum model::Query::Kind;
  Entry& entry = entries_[holder];
  const model::Task& task = *needs.task;
  if (entry.serial == 0) {
    entry.serial = ++counters_.last_serial;
    entry.holder = holder;
  }
  if (entry.vault.empty() && task.vault) {
    entry.vault = task.vault->cluster;
    entry.vault_namespace = vault_namespace_of(task);
  }
  // A token that was left to expire is of no use to the task's next run.
  if (!needs.is_running && entry.lets_token_expire() &&
      entry.login()->expires_at.value_or(Instant::max()) <= now.steady)
    std::erase_if(entry.held, [](const Credential& each) { return each.query.kind != kIdentity; });

  const auto want = [&](const model::Query& query) {
    if (entry.find(query) == nullptr) entry.held.push_back({query, now.steady});
  };
  for (const Delivery& delivery : deliveries_of(task)) {
    if (delivery.token) want(*delivery.token);
  }
  for (const auto& [query, is_hidden] : needs.secrets) want(query);
  entry.needs = std::move(needs);
  publish(entry);
  schedule(entry);
}

// no-leftovers: revoking a token revokes all that was leased with it, even a lease whose answer was
// lost.
void Keeper::release(const Holder& holder, Now now) {
  Entry* entry = lookup(entries_, holder);
  if (entry == nullptr ||
      (!entry->needs && std::ranges::all_of(entry->held, &Credential::is_revoked)))
    return;
  entry->needs.reset();
  std::erase_if(entry->held, [](const Credential& each) {
    return each.query.kind != model::Query::Kind::kVaultToken;
  });
  // A login that is under way may yet bring a token.
  if (const Credential* login = entry->login();
      login != nullptr && login->needs_login() && login->call != 0)
    entry->held.push_back({.query = login->query, .ttl = login->ttl, .call = login->call});
  for (Credential& token : entry->held) {
    if (std::exchange(token.is_revoked, true)) continue;
    token.trouble.reset();
    token.is_superseded = true;
    token.due = now.steady;
    // A renewal may not have been stored, so this is the latest that it can last.
    token.expires_at = now.steady + (token.ttl > 0s ? token.ttl : 768h);
    if (!token.token.empty()) token.call = 0;
  }
  changed_.insert(holder);
  if (std::exchange(entry->answers, nullptr) != nullptr)
    output_.effects.emplace_back(PublishCredentials{holder});
  schedule(*entry);
}

void Keeper::schedule(Entry& entry) {
  agenda_.erase({entry.wake_at, entry.holder});
  entry.wake_at = !entry.needs && entry.held.empty() ? Instant::min() : Instant::max();
  for (const Credential& each : entry.held) {
    if (each.call == 0 && !is_blocked(entry, each))
      entry.wake_at = std::min(entry.wake_at, each.due);
  }
  if (entry.wake_at != Instant::max()) agenda_.emplace(entry.wake_at, entry.holder);
}

// A new token is given together with the secrets that depend on it, so that one restart serves for
// all.
bool Keeper::publish(Entry& entry) {
  if (!entry.needs || std::ranges::any_of(entry.held, &Credential::follows_token)) return false;
  Answers next{.edition = counters_.edition + 1};
  bool has_news = false;
  for (const Credential& each : entry.held) {
    const bool shows_trouble = each.text.empty() && each.trouble && each.trouble->is_lasting;
    if (each.is_superseded || (each.text.empty() && !shows_trouble)) continue;
    const std::string trouble = shows_trouble ? each.trouble->message : "";
    const Answers::Entry* known =
        entry.answers == nullptr ? nullptr : entry.answers->find(each.query);
    const bool is_new =
        known == nullptr || known->answer->text != each.text || known->answer->trouble != trouble;
    has_news = has_news || is_new;
    next.entries[each.query] =
        is_new ? Answers::Entry{std::make_shared<const model::Answer>(model::Answer{
                                    .query = each.query, .text = each.text, .trouble = trouble}),
                                next.edition}
               : *known;
  }
  if (!has_news &&
      next.entries.size() == (entry.answers == nullptr ? 0 : entry.answers->entries.size()))
    return false;
  ++counters_.edition;
  entry.answers = std::make_shared<const Answers>(std::move(next));
  output_.effects.emplace_back(PublishCredentials{entry.holder, entry.answers});
  return true;
}

bool Keeper::hear(const CallId& id, const Reply& reply, Now now) {
  Entry* entry = lookup(entries_, id.holder);
  if (entry == nullptr) return false;
  const auto credential = std::ranges::find(entry->held, id.number, &Credential::call);
  if (credential == entry->held.end()) return false;
  const auto said = [&] { return trouble_of(id.holder, now).value_or(model::Reason{}).message; };
  const std::string before = said();
  credential->call = 0;
  take_reply(*entry, *credential, reply, now);
  schedule(*entry);
  return publish(*entry) || said() != before;
}

std::shared_ptr<const Answers> Keeper::answers_of(const Holder& holder) const {
  const Entry* entry = lookup(entries_, holder);
  return entry == nullptr ? nullptr : entry->answers;
}

std::optional<model::Reason> Keeper::trouble_of(const Holder& holder, Now now) const {
  const Entry* entry = lookup(entries_, holder);
  if (entry == nullptr) return std::nullopt;
  const auto troubled = std::ranges::find_if(
      entry->held, [](const Credential& each) { return each.trouble && !each.is_superseded; });
  if (troubled == entry->held.end()) return std::nullopt;
  const Credential::Trouble& trouble = *troubled->trouble;
  std::optional<Instant> end;
  for (const Credential& each : entry->held) {
    if (!each.is_superseded) pull_forward(end, each.expires_at);
  }
  const bool is_vaults = troubled->query.kind != model::Query::Kind::kIdentity;
  return model::Reason{is_vaults ? model::Reason::Code::kVault : model::Reason::Code::kUnreachable,
                       trouble.message, now.wall_at(trouble.since),
                       end ? std::optional(now.wall_at(*end)) : std::nullopt, trouble.remedy};
}

bool Keeper::has_tokens_to_revoke() const {
  return std::ranges::any_of(entries_, [](const auto& entry) {
    return std::ranges::any_of(
        entry.second.held, [](const Credential& each) { return each.is_revoked && !each.trouble; });
  });
}

std::optional<Instant> Keeper::wake_at() const {
  return agenda_.empty() ? std::nullopt
                         : std::optional(std::max(agenda_.begin()->first, Instant{}));
}

void Keeper::tick(Now now) {
  while (!agenda_.empty() && agenda_.begin()->first <= now.steady) {
    const Holder holder = agenda_.extract(agenda_.begin()).value().second;
    Entry& entry = entries_.at(holder);
    if (!entry.needs) release(holder, now);
    act(entry, now);
    schedule(entry);
    if (entry.needs || !entry.held.empty()) continue;
    output_.changes[entry.serial] = std::nullopt;
    agenda_.erase({entry.wake_at, holder});
    changed_.erase(holder);
    entries_.erase(holder);
  }
}

void Keeper::act(Entry& entry, Now now) {
  const auto is_due = [&](const Credential& each) {
    return each.call == 0 && each.due <= now.steady;
  };
  if (std::erase_if(entry.held, [&](const Credential& each) {
        return is_due(each) && is_spent(entry, each, now.steady);
      }) > 0) {
    changed_.insert(entry.holder);
    publish(entry);
  }
  for (Credential& each : entry.held) {
    if (is_due(each) && !is_blocked(entry, each)) ask(entry, each, now.steady);
  }
}

Keeper::Output Keeper::take_output() {
  for (const Holder& holder : std::exchange(changed_, {})) {
    const Entry& entry = entries_.at(holder);
    output_.changes[entry.serial] = SealedCredentials{
        entry.serial, config_.cipher.seal(to_bytes<TaskCredentials>(entry), kCredentialsLabel)};
  }
  return std::exchange(output_, {});
}

}  // namespace drover::node
