#pragma once

// The instances of services, and what a template can ask a server.

#include <algorithm>
#include <iterator>
#include <memory>

#include "base/uuid.h"
#include "model/service.h"
#include "model/variable.h"

namespace drover::model {

// Whether `nomadService` lists an instance. Checks have no bearing on it.
enum class Registration : std::uint8_t {
  kRegistered,
  kAbsent,      // Its task has yet to start, has ended, or waits out a back-off.
  kRestarting,  // It is withdrawn for a restart, and will return at the same address.
};

// One allocation's part in a service, with its `${...}` filled in.
struct Instance {
  std::string id;
  std::string name;
  std::string address;
  int port = 0;
  Strings tags;
  Strings canary_tags;
  StringMap meta;
  StringMap canary_meta;
  bool is_ready = false;  // Its tasks run, and its checks pass.
  Registration registration = Registration::kRegistered;
  bool is_shared = false;  // Its provider is Consul, whose catalog spans all namespaces.
  StringMap tagged_addresses{};
  Weights weights{};

  // Its approximate size in bytes, in memory or in a message.
  [[nodiscard]] std::size_t size() const;
  bool operator==(const Instance&) const = default;
};

// An instance in the catalog. Its `tags` and `meta` are the ones in force.
struct Listing {
  Instance instance;
  Uuid alloc;
  Uuid node;
  std::string node_name;
  std::string datacenter;
  std::string job;
  std::string group;
  bool operator==(const Listing&) const = default;
};

constexpr std::size_t kMaxChoiceKey = 256;  // The longest key that a request may pass to choose().
std::string rank_in_choice(std::string_view key, const std::string& instance_id);

// Keeps `count` instances. The same key keeps choosing the same ones as others come and go.
template <class T>
void choose(std::vector<T>& instances, std::size_t count, std::string_view key, const auto& id_of) {
  std::vector<std::pair<std::string, T*>> ranked;
  ranked.reserve(instances.size());
  for (T& each : instances) ranked.emplace_back(rank_in_choice(key, id_of(each)), &each);
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  std::vector<T> chosen;
  std::transform(ranked.begin(), end, std::back_inserter(chosen),
                 [](auto& each) { return std::move(*each.second); });
  instances = std::move(chosen);
}

constexpr std::size_t kMaxQueries = 1'000;          // Per template.
constexpr std::size_t kMaxQueriesOfAlloc = 10'000;  // Divided equally among the allocation's tasks.
constexpr std::size_t kMaxServicesSize = 256U << 10U;  // Of one allocation's instances.
constexpr std::size_t kMaxAnswerSize = 32U << 20U;

// As a query's namespace, it asks for the shared instances of all namespaces.
constexpr std::string_view kSharedCatalog = "*";

// A task, as a policy names it. A launched job goes by its parent's id.
struct Workload {
  std::string namespace_;
  std::string job{};
  std::string group{};
  std::string task{};

  auto operator<=>(const Workload&) const = default;
};

struct Query {
  enum class Kind : std::uint8_t {
    kService,          // Its instances, ready or not.
    kServices,         // Names and tags, merged for instances that a template cannot tell apart.
    kVariable,         // By its path, which is one of the task's own.
    kVariables,        // Those under a job's path, without their items.
    kMembers,          // Of the job set with this uid.
    kFile,             // By its path from the folder of all allocations.
    kSharedVariable,   // By a path that only a policy can open to the task.
    kSharedVariables,  // Likewise by a prefix, and without their items.
    kIdentity,         // By name.
    kVaultToken,
    kSecret,  // As in "read PATH", "list PATH" or "write PATH" with its data on a second line.
  };

  Kind kind = Kind::kService;
  std::string namespace_;
  std::string name{};
  Workload reader{};  // Set if the answer depends on the policies that are bound to the task.

  [[nodiscard]] bool is_credential() const { return kind >= Kind::kIdentity; }
  [[nodiscard]] bool has_data() const { return kind == Kind::kSecret && contains(name, "\n"); }
  [[nodiscard]] bool is_for_server() const { return kind != Kind::kFile && !is_credential(); }
  auto operator<=>(const Query&) const = default;
};

// Where the members of a set's child are.
struct Roster {
  std::string job;
  std::vector<int> numbers{};
  Strings addresses{};  // Parallel to `numbers`.
  bool operator==(const Roster&) const = default;
};

// silence: an empty answer means that nothing matches. A query whose result is unknown gets no
// answer at all.
struct Answer {
  Query query;
  std::vector<Listing> listings{};
  std::vector<Variable> variables{};
  std::vector<Roster> rosters{};
  bool is_too_large = false;  // If set, the result was left out, and must not be read as empty.
  bool is_denied = false;
  // Only a node's own answers have these. The text is a credential, or a stamp that changes when a
  // file does.
  std::string text{};
  std::string trouble{};  // Why there is no credential.

  bool operator==(const Answer&) const = default;
};

}  // namespace drover::model
