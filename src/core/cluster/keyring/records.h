// The records of the keyring.
#pragma once

#include <optional>
#include <string>

#include "core/cluster/kernel/record.h"

namespace drover::cluster {

// A key that seals variables, and one that signs identities. Both are sealed with the server's key
// file.
struct RootKey {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  std::string sealing_key;  // Empty if the key file that sealed it is lost.
  std::string signing_key;  // Likewise.
  std::string public_key;   // As a JWK. Empty if no token that it has signed may be trusted.
  std::optional<Instant> publish_at{};  // Until then, it is only announced.
  bool reseals = false;                 // While it is active, every variable moves to it.

  [[nodiscard]] Instant active_from() const { return publish_at.value_or(stamps.create_time); }
  // Serials decide where they can, so that setting the clock back revives no older key.
  [[nodiscard]] bool is_before(const RootKey& other) const {
    if (!publish_at && !other.publish_at) return serial < other.serial;
    return std::pair(active_from(), serial) < std::pair(other.active_from(), other.serial);
  }
};

inline Links links_of(const RootKey&) { return {Topic::kKeys}; }

}  // namespace drover::cluster
