// The records of a restore.
#pragma once
#include "core/cluster/access/records.h"
#include "core/cluster/kernel/record.h"

namespace drover::cluster {

enum class RestoreStatus : std::uint8_t {
  kHeld,       // Nothing is decided, and no node is given orders.
  kResumed,    // Resumed automatically, since the nodes' reports showed that nothing would change.
  kConfirmed,  // An operator has accepted whatever it stops, starts or brings back.
};

// What the state was just before a restore, as far as going back matters. A modify index is never
// used twice, so it tells whether a record has changed since the snapshot.
struct Outgoing {
  std::map<std::string, Index, std::less<>> tokens;     // By accessor.
  std::map<std::string, Index, std::less<>> variables;  // By "NAMESPACE/PATH".
  std::map<std::string, Policy, std::less<>> policies;
  Strings jobs;  // Those that were not stopped, as "NAMESPACE/ID", sorted.
  // Of the roles, auth methods and binding rules, sorted.
  std::vector<Index> sign_in_indexes{};
};

// The last time that the state went back to an earlier one. There is at most one.
struct Restoration {
  Serial serial = 0;
  Stamps stamps;
  Uuid era;
  RestoreStatus status = RestoreStatus::kHeld;
  // When the snapshot was saved. Unset if the store's own files were rolled back.
  std::optional<Instant> saved_at;
  std::vector<Uuid> earlier_eras{};  // Every era that is known to have been abandoned.
  // Set only during the hold, and only if the replaced state was this cluster's.
  std::optional<Outgoing> outgoing{};
};

// An allocation that a node runs and a restored state lacks. It is in the catalog during the hold.
struct ReportedAlloc {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Uuid node;
  std::string node_name;
  std::string datacenter;
  model::JobKey job;
  std::string group;
  std::vector<model::Instance> services{};
};

inline Links links_of(const Restoration&) { return {Topic::kSettings}; }
inline Links links_of(const ReportedAlloc&) { return {Topic::kServices}; }

}  // namespace drover::cluster
