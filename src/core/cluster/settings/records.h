// The records of namespaces, node pools and the scheduler's configuration.
#pragma once
#include "core/cluster/kernel/record.h"
#include "model/settings.h"

namespace drover::cluster {

enum class ScopeKind : std::uint8_t { kNamespace, kNodePool };

// A namespace or a node pool.
struct Scope {
  Serial serial = 0;
  Stamps stamps;
  ScopeKind kind = ScopeKind::kNamespace;
  std::string name;
  std::string description;
  StringMap meta;
};

// There is at most one.
struct Settings {
  Serial serial = 0;
  Stamps stamps;
  model::SchedulerConfig scheduler;
};

inline Links links_of(const Scope&) { return {Topic::kScopes}; }
inline Links links_of(const Settings&) { return {Topic::kSettings}; }

}  // namespace drover::cluster
