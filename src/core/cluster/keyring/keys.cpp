#include "core/cluster/keyring/keys.h"

#include <algorithm>

#include "core/cluster/variables/requests.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kMostKeys = 1000;

std::string key_label(std::string_view use, Uuid id) {
  return fmt::format("{} key {}", use, id.text());
}

std::set<Uuid> keys_of_variables(const State& state) {
  std::set<Uuid> keys;
  state.scan_variables({}, [&](const Ref<SealedVariable>& variable) {
    keys.insert(variable->key);
    return true;
  });
  return keys;
}

// When a later key took its place. Instant::max() if none has.
Instant replaced_at(const State& state, const RootKey& key) {
  Instant time = Instant::max();
  for (const Ref<RootKey>& other : state.root_keys()) {
    if (key.is_before(*other) && other->active_from() <= state.now())
      time = std::min(time, other->active_from());
  }
  return time;
}

// Signatures are not recorded, so any allocation from the key's time may hold one of its tokens.
bool may_have_live_tokens(const State& state, const RootKey& key) {
  if (key.active_from() > state.now()) return false;
  const Instant until = replaced_at(state, key);
  bool is_found = false;
  state.scan_by_age<Alloc>(0, [&](const Ref<Alloc>& alloc) {
    if (alloc->stamps.create_time > until) return false;
    is_found = !alloc->ended() &&
               std::ranges::any_of(state.group_of(*alloc).tasks, model::uses_credentials);
    return !is_found;
  });
  return is_found;
}

class Resealer final : public Module {
 public:
  void review_all(Cluster&) override { next_.emplace(); }
  [[nodiscard]] Instant wake_at(const Cluster&) const override {
    return next_ ? Instant::min() : Instant::max();
  }

  void advance(Cluster& cluster, const Circumstances&) override {
    if (!next_) return;
    const State& state = cluster.state();
    const Ref<RootKey> key = state.active_key(cluster.now());
    const VariableName from = *std::exchange(next_, std::nullopt);
    if (key == nullptr || !key->reseals) return;
    Refs<SealedVariable> batch;
    state.scan_variables(from, [&](const Ref<SealedVariable>& variable) {
      if (batch.size() == kMostInOneStep) next_ = {variable->namespace_, variable->path};
      if (!next_) batch.push_back(variable);
      return !next_;
    });
    for (const Ref<SealedVariable>& variable : batch) {
      if (variable->key != key->id) reseal(cluster, *variable);
    }
  }

 private:
  static constexpr std::size_t kMostInOneStep = 100;

  std::optional<VariableName> next_;
};

}  // namespace

void add_keyring(Cluster& cluster) {
  cluster.add_module<Resealer>();
  cluster.listen<RootKey>([](Cluster& its_cluster, const RootKey*, const RootKey*) {
    its_cluster.module<Resealer>().review_all(its_cluster);
  });
}

std::optional<Rotation> due_rotation(const State& state, const model::ServerConfig& config,
                                     Instant now) {
  const Ref<RootKey> active = state.active_key(now);
  if (active == nullptr) return Rotation{};
  const Duration half = config.root_key_rotation_threshold / 2;
  const Refs<RootKey> keys = state.root_keys();
  const bool has_next = std::ranges::any_of(keys, [&](const Ref<RootKey>& key) {
    return key->publish_at > now && !key->signing_key.empty();
  });
  if (has_next || now < active->active_from() + half || keys.size() >= kMostKeys || state.is_held())
    return std::nullopt;
  return Rotation{now + half};
}

Result<Ref<RootKey>> rotate_key(Cluster& cluster, const KeyMaterial& material,
                                const Rotation& rotation, Instant now) {
  if (rotation.publish_at && rotation.reseals)
    return invalid("keyring cannot be prepublished and full rotated at the same time");
  if (cluster.state().root_keys().size() >= kMostKeys)
    return invalid("the keyring has a limit of {} keys: remove old ones", kMostKeys);
  const Uuid id = Uuid::generate(cluster.random());
  const Cipher& file = cluster.config().cipher;
  cluster.begin_step(now);
  return cluster.put(
      RootKey{.id = id,
              .sealing_key = file.seal(material.sealing_key, key_label("sealing", id)),
              .signing_key = file.seal(material.signing_key, key_label("signing", id)),
              .public_key = material.public_key,
              .publish_at = rotation.publish_at > now ? rotation.publish_at : std::nullopt,
              .reseals = rotation.reseals});
}

Status remove_key(Cluster& cluster, Uuid id, bool force, Instant now) {
  const State& state = cluster.state();
  const Ref<RootKey> key = state.root_key(id);
  if (key == nullptr) return not_found("root key not found");
  if (key == state.active_key(now))
    return invalid("active root key cannot be deleted - call rotate first");
  if (keys_of_variables(state).contains(id))
    return invalid(
        "root key in use, cannot delete: variables are sealed with it. Move them with `drover "
        "operator root keyring rotate -now -full`");
  cluster.begin_step(now);
  if (!force && may_have_live_tokens(state, *key))
    return invalid(
        "root key in use, cannot delete: allocations may hold its tokens. With -force, those are "
        "refused from now on");
  cluster.erase(key);
  return {};
}

void collect_keys(Cluster& cluster) {
  const State& state = cluster.state();
  const model::ServerConfig& config = cluster.config();
  Refs<RootKey> old = state.root_keys();
  std::erase_if(old, [&](const Ref<RootKey>& key) {
    return key == state.active_key(cluster.now()) ||
           replaced_at(state, *key) > cluster.now() - config.root_key_gc_threshold ||
           key->active_from() > cluster.now() - config.root_key_rotation_threshold;
  });
  if (old.empty()) return;
  const std::set<Uuid> in_use = keys_of_variables(state);
  for (const Ref<RootKey>& key : old) {
    if (!in_use.contains(key->id) && !may_have_live_tokens(state, *key)) cluster.erase(key);
  }
}

std::optional<Cipher> cipher_of(const State& state, Uuid key, const Cipher& file) {
  if (!key) return file;
  const Ref<RootKey> root = state.root_key(key);
  const std::optional<std::string> bytes =
      root == nullptr ? std::nullopt : file.open(root->sealing_key, key_label("sealing", key));
  return bytes ? std::optional(Cipher(*bytes)) : std::nullopt;
}

std::optional<std::string> signing_key_of(const RootKey& key, const Cipher& file) {
  return file.open(key.signing_key, key_label("signing", key.id));
}

void give_up_lost_keys(State& state, const Cipher& file, Instant now) {
  state.begin_step(now);
  for (const Ref<RootKey>& key : state.root_keys()) {
    if (key->sealing_key.empty() || cipher_of(state, key->id, file)) continue;
    RootKey lost = *key;
    lost.sealing_key.clear();
    lost.signing_key.clear();
    state.put(std::move(lost));
  }
}

void carry_keys_over(State& restored, const State& outgoing) {
  for (const Ref<RootKey>& key : restored.root_keys()) {
    const Ref<RootKey> known = outgoing.root_key(key->id);
    if (known != nullptr && !known->public_key.empty()) continue;
    RootKey removed = *key;  // The snapshot's variables may still need it.
    removed.signing_key.clear();
    removed.public_key.clear();
    restored.put(std::move(removed));
  }
  Refs<RootKey> keys = outgoing.root_keys();
  std::ranges::sort(keys, {}, &RootKey::serial);
  for (const Ref<RootKey>& key : keys) {
    if (restored.root_key(key->id) != nullptr) continue;
    RootKey later = *key;
    later.serial = 0;
    restored.put(std::move(later));
  }
}

}  // namespace drover::cluster
