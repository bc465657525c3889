#include "core/cluster/variables/locks.h"

#include <map>
#include <set>

#include "base/probe.h"
#include "core/cluster/variables/requests.h"

namespace drover::cluster {

namespace {

// As in Nomad, a holder has twice its TTL, so that it gives the lock up before it is taken away.
Duration life_of(const VariableLock& lock) { return 2 * lock.ttl; }

class Locks final : public Module {
 public:
  // silence: a holder may have renewed with an earlier leader, or while this one did not listen.
  void begin_grace(Cluster& cluster) override {
    for (const auto& [key, time] : std::map(frees_at_)) note(cluster, key);
  }
  void review_all(Cluster& cluster) override {
    for (const Ref<Scope>& scope : cluster.state().scopes(ScopeKind::kNamespace)) {
      for (const Ref<SealedVariable>& each : cluster.state().variables(scope->name, "")) {
        if (each->lock) note(cluster, {each->namespace_, each->path});
      }
    }
  }
  [[nodiscard]] Instant wake_at(const Cluster&) const override {
    return by_time_.empty() ? Instant::max() : by_time_.begin()->first;
  }
  void advance(Cluster& cluster, const Circumstances&) override {
    for (int left = kMostInOneStep; left > 0 && wake_at(cluster) <= cluster.now(); --left) {
      const auto [name, path] = by_time_.begin()->second;
      SealedVariable freed = *cluster.state().variable(name, path);
      freed.lock.reset();
      probe<"a lock lapses">();
      cluster.put(std::move(freed));
    }
  }

  // Starts the lock's time anew, or forgets a lock that is gone.
  void note(const Cluster& cluster, const VariableName& key) {
    if (const auto old = frees_at_.extract(key)) by_time_.erase({old.mapped(), key});
    const Ref<SealedVariable> variable = cluster.state().variable(key.first, key.second);
    if (variable == nullptr || !variable->lock) return;
    frees_at_[key] = cluster.now() + life_of(*variable->lock) + variable->lock->delay;
    by_time_.emplace(frees_at_[key], key);
  }
  [[nodiscard]] bool has_lapsed(const SealedVariable& variable, Instant now) const {
    return now >= frees_at_.at({variable.namespace_, variable.path}) - variable.lock->delay;
  }

 private:
  static constexpr int kMostInOneStep = 100;

  std::map<VariableName, Instant> frees_at_;
  std::set<std::pair<Instant, VariableName>> by_time_;
};

void on_variable(Cluster& cluster, const SealedVariable* before, const SealedVariable* after) {
  const SealedVariable& either = after == nullptr ? *before : *after;
  cluster.module<Locks>().note(cluster, {either.namespace_, either.path});
}

Status check_lock(const VariableLock& lock) {
  if (lock.ttl < 10s || lock.ttl > 24h)
    return invalid("TTL must be between 10 seconds and 24 hours");
  if (lock.delay < 0s || lock.delay > 720h)
    return invalid("LockDelay must be between 0 and 720 hours");
  if (lock.id.size() > model::kMaxVariablePath)
    return invalid("a lock's ID has a limit of {} bytes", model::kMaxVariablePath);
  return {};
}

}  // namespace

void add_locks(Cluster& cluster) {
  cluster.add_module<Locks>();
  cluster.listen<SealedVariable>(on_variable);
}

Result<bool> acquire_lock(Cluster& cluster, const model::Variable& variable, VariableLock lock,
                          std::string_view nonce, Instant now) {
  TRY(check_lock(lock));
  SealedVariable sealed = TRY(sealed_with(cluster, variable, nonce));
  if (sealed.lock &&
      (sealed.lock->id != lock.id || cluster.module<Locks>().has_lapsed(sealed, now)))
    return false;
  if (lock.id.empty()) lock.id = Uuid::generate(cluster.random()).text();
  sealed.lock = std::move(lock);
  cluster.begin_step(now);
  cluster.put(std::move(sealed));
  return true;
}

Status renew_lock(Cluster& cluster, const SealedVariable& variable, const std::string& id,
                  Instant now) {
  if (!variable.lock) return fail(Error::Code::kConflict, "variable doesn't hold a lock");
  if (variable.lock->id != id || cluster.module<Locks>().has_lapsed(variable, now))
    return fail(Error::Code::kConflict, "attempting to modify locked variable");
  cluster.begin_step(now);
  cluster.module<Locks>().note(cluster, {variable.namespace_, variable.path});
  return {};
}

Result<bool> release_lock(Cluster& cluster, const SealedVariable& variable, const std::string& id,
                          Instant now) {
  if (!variable.lock) return invalid("variable doesn't hold a lock");
  if (variable.lock->id != id) return false;
  SealedVariable freed = variable;
  freed.lock.reset();
  cluster.begin_step(now);
  cluster.put(std::move(freed));
  return true;
}

}  // namespace drover::cluster
