#include "io/store/etcd/election.h"

#include <algorithm>

#include "base/base64.h"
#include "base/codec.h"
#include "base/version.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::store::etcd {
namespace {

const std::string kKnown = "servers/known/";
const std::string kAlive = "servers/alive/";
constexpr Duration kPulse = 200ms;
constexpr Duration kLongestNeglect = 1min;

Instant now() { return Instant(os::time_since_boot()); }

Transaction& read_all(Transaction& transaction) { return transaction.get("servers/", "servers0"); }

}  // namespace

bool Term::holds() { return tenure.holds(now()); }

Election::Election(const Settings& settings, Member self, Tell tell)
    : gateway_(settings, {settings.lease_ttl / 4, &is_closing_}),
      self_(std::move(self)),
      tell_(std::move(tell)),
      attended_at_(now()),
      thread_([this] { run(); }) {}

Election::~Election() {
  is_closing_.raise();
  thread_.join();
  if (lease_ == 0) return;
  Gateway last(gateway_.settings(), {500ms});
  if (last.revoke_lease(lease_)) std::ignore = last.run(last.begin().erase(kKnown + self_.address));
}

void Election::stand(bool is_ready) {
  attended_at_ = now();
  is_ready_ = is_ready;
  if (is_ready) has_stood_ = true;
}

void Election::run() {
  while (true) {
    standing_.contact = pulse();
    if (!standing_.contact && !(standing_.own_term && standing_.own_term->holds()))
      standing_.leader.clear();
    tell_(standing_);
    if (standing_.contact) check_version();
    if (is_closing_.is_raised_within(kPulse)) return;
  }
}

void Election::check_version() {
  Instant& due = version_checks_due_[gateway_.member()];
  if (now() < due) return;
  const Result<std::string> version = gateway_.version();
  due = version ? Instant::max() : now() + 5s;
  const auto is = [&](std::string_view rules) {
    return version_meets(*version, rules, Versioning::kLoose) == true;
  };
  if (version && (is("< 3.4.23") || is(">= 3.5.0, < 3.5.7")))
    log::warn(
        "etcd {} at {} lacks the fix for a crash after a cancelled read. Drover avoids those "
        "reads, but other clients may not: upgrade it to 3.4.23, 3.5.7 or newer",
        *version, gateway_.member());
}

Status Election::keep_lease() {
  std::shared_ptr<Term>& term = standing_.own_term;
  const bool is_neglected = now() - attended_at_.load() > kLongestNeglect;
  if (term != nullptr && (is_neglected || !term->holds())) {
    term->end();
    is_ready_ = false;
    TRY(gateway_.revoke_lease(lease_));
    term.reset();
    lease_ = 0;
  }
  const Instant asked_at = now();
  if (lease_ != 0 && asked_at - renewed_at_ >= gateway_.settings().lease_ttl / 8) {
    if (!TRY(gateway_.renew_lease(lease_))) lease_ = 0;
    renewed_at_ = asked_at;
  }
  if (lease_ == 0 && has_stood_) {
    if (term != nullptr) std::exchange(term, nullptr)->end();
    lease_ = TRY(gateway_.grant_lease());
    renewed_at_ = asked_at;
    is_enrolled_ = false;
  }
  if (lease_ != 0 && !is_enrolled_) {
    TRY(gateway_.run(gateway_.begin()
                         .put(kKnown + self_.address, to_bytes(self_))
                         .put(kAlive + self_.address, "", lease_)));
    is_enrolled_ = true;
  }
  return {};
}

// A single etcd member answers a lease renewal. So a renewal counts only after a following read,
// which needs a quorum.
Status Election::pulse() {
  TRY(keep_lease());
  Transaction reading = gateway_.begin();
  TRY(read_standing(TRY(gateway_.run(read_all(reading))).pairs));
  if (!standing_.leader.empty() || !is_ready_ || lease_ == 0) return {};
  const std::string claim = self_.address + " " + encode_base64(os::random_bytes(24));
  return read_standing(
      TRY(gateway_.run(reading.if_created(kLeaderKey, 0).put(kLeaderKey, claim, lease_))).pairs);
}

Status Election::read_standing(const Pairs& pairs) {
  const auto find = [&](const std::string& key) {
    const auto found = std::ranges::find(pairs, key, &Pair::key);
    return found == pairs.end() ? nullptr : &*found;
  };
  standing_.members.clear();
  for (const Pair& pair : pairs) {
    if (!pair.key.starts_with(kKnown)) continue;
    Member& member = standing_.members.emplace_back(TRY(from_bytes<Member>(pair.value)));
    member.is_alive = find(kAlive + member.address) != nullptr;
  }
  is_enrolled_ = find(kKnown + self_.address) != nullptr && find(kAlive + self_.address) != nullptr;
  const Pair* leader = find(kLeaderKey);
  const Strings claim = split(leader == nullptr ? "" : leader->value, " ");
  standing_.leader = claim.empty() ? "" : claim.front();
  standing_.pass = claim.empty() ? "" : claim.back();
  std::shared_ptr<Term>& term = standing_.own_term;
  if (term != nullptr) {
    if (leader != nullptr && leader->created == term->revision) {
      term->tenure.renew(renewed_at_);
    } else {
      term->end();
    }
  } else if (leader != nullptr && leader->lease == lease_) {
    term = std::make_shared<Term>(*leader, renewed_at_, gateway_.settings().lease_ttl);
  }
  return {};
}

Status dismiss(const Settings& settings, const std::string& address) {
  Gateway gateway(settings, {settings.lease_ttl});
  if (TRY(gateway.run(gateway.begin().if_created(kAlive + address, 0).erase(kKnown + address)))
          .succeeded)
    return {};
  return invalid("the server at {} is alive: stop it, and it leaves by itself", address);
}

}  // namespace drover::store::etcd
