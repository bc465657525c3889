#pragma once

#include <map>
#include <memory>
#include <set>

#include "base/cipher.h"
#include "base/random.h"
#include "core/node/credentials/vault_api.h"
#include "core/node/effects.h"
#include "model/credentials.h"

namespace drover::node {

// What a task needs while it has not ended.
struct Needs {
  std::shared_ptr<const model::Job> job;
  const model::Task* task = nullptr;
  // The secrets that it reads, and for each whether even its path must stay out of messages.
  std::map<model::Query, bool> secrets{};
  bool is_running = false;
  bool has_run = false;
};

// Gets, renews and revokes the credentials of a node's tasks. silence: whatever fails, a task keeps
// what it has. Owns no clock, socket or file; not thread-safe.
class Keeper {
 public:
  struct Config {
    model::VaultConfigs vaults{};
    Cipher cipher{};
  };
  struct Output {
    std::map<Serial, std::optional<SealedCredentials>> changes;
    std::vector<Effect> effects;
  };
  // The node's counters, which its records and its other answers share.
  struct Counters {
    Serial& last_serial;
    std::uint64_t& edition;
  };

  Keeper(Config config, Counters counters, std::uint64_t seed)
      : config_(std::move(config)), counters_(counters), random_(seed) {}

  // Until follow() says otherwise, their task counts as ended.
  void load(const SealedCredentials& stored, Now now);
  void follow(const Holder& holder, Needs needs, Now now);
  // order: call this only after the exit of the task's last process.
  void release(const Holder& holder, Now now);
  // True if the task has something new to be given, or to be said of it.
  bool hear(const CallId& id, const Reply& reply, Now now);

  // Null if the task has none.
  [[nodiscard]] std::shared_ptr<const Answers> answers_of(const Holder& holder) const;
  // Why something cannot be got or renewed, and when the first lease runs out.
  [[nodiscard]] std::optional<model::Reason> trouble_of(const Holder& holder, Now now) const;
  [[nodiscard]] bool has_tokens_to_revoke() const;
  [[nodiscard]] std::string vault_namespace_of(const model::Task& task) const;

  [[nodiscard]] std::optional<Instant> wake_at() const;
  void tick(Now now);
  [[nodiscard]] Output take_output();

 private:
  struct Entry : TaskCredentials {
    Serial serial = 0;
    std::optional<Needs> needs{};  // Empty once the task has ended.
    std::shared_ptr<const Answers> answers{};
    Instant wake_at = Instant::max();
    Instant logged_in_at{};

    [[nodiscard]] Credential* find(const model::Query& query);
    [[nodiscard]] const Credential* login() const;  // Null until there is a token.
    [[nodiscard]] bool lets_token_expire() const;
  };

  // keeper.cpp
  void schedule(Entry& entry);
  bool publish(Entry& entry);
  void act(Entry& entry, Now now);

  // asking.cpp
  [[nodiscard]] static bool is_blocked(const Entry& entry, const Credential& credential);
  [[nodiscard]] static bool is_spent(const Entry& entry, const Credential& credential, Instant now);
  void ask(const Entry& entry, Credential& credential, Instant now);
  void fill_in(CallVault& call, const Entry& entry, const Credential& credential) const;
  [[nodiscard]] const model::VaultConfig& config_of(const std::string& vault) const;
  [[nodiscard]] std::string login_mount(const Entry& entry) const;
  [[nodiscard]] std::string role_of(const Entry& entry) const;

  // replies.cpp
  void take_reply(Entry& entry, Credential& credential, const Reply& reply, Now now);
  // False if the reply is a failure, and then nothing has changed.
  bool try_to_take(Entry& entry, Credential& credential, const Reply& reply, Now now);
  void take_identity(Entry& entry, Credential& credential, const std::string& token);
  void take_renewal(const Entry& entry, Credential& credential, const Grant& grant);
  void take_refused_renewal(Entry& entry, Credential& credential, const Reply& reply, Instant now);
  static void take_denial(Entry& entry, const Credential& secret, Instant now);
  void take_value(Entry& entry, Credential& credential, const Json& answer, Now now);
  void take_reply_after_end(Entry& entry, Credential& credential, const Reply& reply, Instant now);
  static void check_token_soon(Entry& entry, Instant now);
  static void take_token(Entry& entry, const Json& auth, Instant now);
  void note_failure(Entry& entry, Credential& credential, const Reply& reply, Instant now);
  [[nodiscard]] Credential::Trouble trouble_in(const Entry& entry, const Credential& credential,
                                               const Reply& reply) const;
  [[nodiscard]] Duration share_of(Duration whole, int least_percent, int most_percent);

  Config config_;
  Counters counters_;
  Random random_;
  std::map<Holder, Entry> entries_;
  std::set<std::pair<Instant, Holder>> agenda_;
  std::uint64_t last_call_ = 0;
  std::set<Holder> changed_;
  Output output_;
};

}  // namespace drover::node
