#pragma once

#include <functional>
#include <map>

#include "core/node/credentials/calls.h"
#include "programs/sim/stage.h"

namespace drover::sim {

// A Vault with a JWT auth method, periodic tokens, and a database engine that leases passwords.
class Vault {
 public:
  enum class Condition : std::uint8_t { kUp, kSlow, kSealed, kDown };
  // A token, or a lease. Its name is also what a task is given.
  struct Grant {
    std::string parent;  // A lease's token.
    Duration ttl;
    Instant ends_at;
    Instant last_end = Instant::max();  // No renewal passes this.
    bool may_read = true;
  };
  struct Listener {
    std::function<void(const std::string& identity)> logs_in;
    std::function<void(const std::string& token)> revokes;
  };
  // Every name has this, so that the witness can look for secrets.
  static constexpr std::string_view kMark = "hush-";

  Vault(Stage& stage, Listener listener) : stage_(stage), listener_(std::move(listener)) {}

  Duration token_ttl = 1min;
  Duration lease_ttl = 40s;
  Duration longest_lease = 24h;
  bool denies = false;  // Whether new tokens lack the right to read.

  void set(Condition condition);
  void revoke_all();
  [[nodiscard]] Instant last_trouble() const {
    return condition_ == Condition::kUp ? last_trouble_ : stage_.now();
  }
  [[nodiscard]] const std::map<std::string, Grant>& grants() const { return grants_; }
  [[nodiscard]] bool is_valid(const std::string& name) const;

  // The call takes effect even if its sender has crashed by then.
  void call(const node::CallVault& call, const std::function<void(const node::Reply&)>& done);

 private:
  node::Reply answer(const node::CallVault& call);
  node::Reply issue(const std::string& parent);
  node::Reply extend(const std::string& name);

  Stage& stage_;
  Listener listener_;
  Condition condition_ = Condition::kUp;
  Instant last_trouble_{};
  std::map<std::string, Grant> grants_;
};

}  // namespace drover::sim
