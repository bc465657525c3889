// Requests about root keys, and when keys come and go.
#pragma once

#include <optional>
#include <string>

#include "base/cipher.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

// Reseals variables after a full rotation.
void add_keyring(Cluster& cluster);

// New keys in clear. Making them needs chance and time, so a shell does that.
struct KeyMaterial {
  std::string sealing_key;
  std::string signing_key;
  std::string public_key;
};

struct Rotation {
  std::optional<Instant> publish_at{};
  bool reseals = false;
};

// The rotation that is due, if any. The next key is announced long before its use, so that those
// who verify tokens have it by then.
std::optional<Rotation> due_rotation(const State& state, const model::ServerConfig& config,
                                     Instant now);
Result<Ref<RootKey>> rotate_key(Cluster& cluster, const KeyMaterial& material,
                                const Rotation& rotation, Instant now);
// keeps-data: not even `force` removes a key that a variable needs.
Status remove_key(Cluster& cluster, Uuid id, bool force, Instant now);
// Removes the old keys that nothing needs.
void collect_keys(Cluster& cluster);

// `file` is the cipher of the key file, which is also the one for an unset id. Empty if the key
// cannot be opened.
std::optional<Cipher> cipher_of(const State& state, Uuid key, const Cipher& file);
std::optional<std::string> signing_key_of(const RootKey& key, const Cipher& file);

// Keeps only the public half of each key that `file` does not open, so that its tokens stay valid.
void give_up_lost_keys(State& state, const Cipher& file, Instant now);
// Running tasks' tokens must outlive a restore, and a removed key must not be trusted again.
void carry_keys_over(State& restored, const State& outgoing);

}  // namespace drover::cluster
