// The registry of all that a server stores. Each type is defined in its feature's records.h.
#pragma once
#include <memory>
#include <variant>
#include <vector>

#include "model/alloc.h"

namespace drover::cluster {

// A record never changes: a change puts a new one in its place.
template <class T>
using Ref = std::shared_ptr<const T>;
template <class T>
using Refs = std::vector<Ref<T>>;

using model::Alloc;
using model::Index;
using model::Serial;
using model::SlotKey;
using model::Stamps;

using Record = std::variant<Ref<struct JobRecord>, Ref<struct JobVersion>, Ref<struct SharedGroups>,
                            Ref<struct Slot>, Ref<struct Eval>, Ref<Alloc>, Ref<struct Deployment>,
                            Ref<struct SetRecord>, Ref<struct NodeRecord>, Ref<struct Zone>,
                            Ref<struct Scope>, Ref<struct Settings>, Ref<struct SealedVariable>,
                            Ref<struct Policy>, Ref<struct Token>, Ref<struct Restoration>,
                            Ref<struct ReportedAlloc>, Ref<struct RootKey>, Ref<struct AclRole>,
                            Ref<struct AuthMethod>, Ref<struct BindingRule>>;

// What a blocking query can wait for.
enum class Topic : std::uint8_t {
  kJobs,
  kEvals,
  kAllocs,
  kNodes,
  kScopes,
  kDeployments,
  kServices,
  kVariables,
  kSets,
  kAccess,
  kSettings,
  kKeys,
  kCount  // This is no topic, and stays last.
};

}  // namespace drover::cluster
