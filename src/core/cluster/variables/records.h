// The record of a variable, whose items are stored only sealed.
#pragma once
#include "core/cluster/kernel/record.h"

namespace drover::cluster {

using VariableName = std::pair<std::string, std::string>;  // Its namespace and its path.

struct VariableLock {
  std::string id;  // Whoever knows it holds the lock.
  Duration ttl{};
  Duration delay{};  // How long no one may take it after it has lapsed.
};

struct SealedVariable {
  Serial serial = 0;
  Stamps stamps;
  std::string namespace_;
  std::string path;
  std::string items;
  std::optional<VariableLock> lock{};
  Uuid key{};  // The root key that has sealed the items. If it is unset, the key file has.
};

inline Links links_of(const SealedVariable&) { return {Topic::kVariables}; }

}  // namespace drover::cluster
