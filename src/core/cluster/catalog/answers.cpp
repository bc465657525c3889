#include "core/cluster/catalog/answers.h"

#include "core/cluster/access/credentials.h"
#include "core/cluster/catalog/listings.h"
#include "core/cluster/sets/members.h"
#include "core/cluster/variables/requests.h"

namespace drover::cluster {
namespace {

using Kind = model::Query::Kind;

// What the policies that are bound to a task mean for its templates.
class Reader {
 public:
  Reader(const Cluster& cluster, const model::Query& query)
      : is_own_(query.kind == Kind::kVariable || query.kind == Kind::kVariables),
        access_(cluster.config().has_acls && !query.reader.task.empty()
                    ? credential_of(cluster.state(), query.reader).access
                    : model::Access::to_everything()) {}

  // A task reads its own variables unless a policy denies them, and others only if one allows it.
  [[nodiscard]] bool may(std::string_view capability, const std::string& namespace_name,
                         const std::string& path) const {
    const std::string subject = model::variable_subject(namespace_name, path);
    return is_own_ ? !access_.is_denied(model::Domain::kVariables, subject)
                   : access_.allows(model::Domain::kVariables, subject, capability);
  }

 private:
  bool is_own_;
  model::Access access_;
};

void list_variables(const Cluster& cluster, model::Answer& answer) {
  constexpr std::size_t kMostListed = 20'000;
  const model::Query& query = answer.query;
  const Reader reader(cluster, query);
  const bool is_own = query.kind == Kind::kVariables;
  std::size_t count = 0;
  for (const Ref<Scope>& scope : cluster.state().scopes(ScopeKind::kNamespace)) {
    if (scope->name != query.namespace_ && query.namespace_ != "*") continue;
    for (const Ref<SealedVariable>& each : cluster.state().variables(
             scope->name, is_own ? std::string(model::kJobsPath) : query.name)) {
      const bool is_asked_for = !is_own || each->path == model::kJobsPath ||
                                (each->path + "/").starts_with(query.name + "/");
      if (is_asked_for && ++count <= kMostListed &&
          reader.may("list", each->namespace_, each->path))
        answer.variables.push_back({each->namespace_, each->path, {}, each->stamps});
    }
  }
  answer.is_too_large = count > kMostListed;
  if (answer.is_too_large) answer.variables.clear();
}

// Ready instances are merged by name. The others keep their group, which may count them as ready.
std::vector<model::Listing> summarize(const State& state, const std::string& namespace_name) {
  using Key = std::tuple<std::string, std::string, std::string, model::Registration>;
  const bool is_shared = namespace_name == model::kSharedCatalog;
  std::map<Key, std::set<std::string>> tags;
  for (const auto& [name, providers] : state.providers()) {
    const CatalogEntry* last = nullptr;  // Replicas mostly have the same tags.
    for (const CatalogEntry& each : entries_of(state, namespace_name, name)) {
      const bool is_ready = each.instance->is_ready;
      if (is_ready ? last != nullptr && last->tags() == each.tags() : is_shared) continue;
      if (is_ready) last = &each;
      tags[is_ready ? Key{name, "", "", model::Registration::kRegistered}
                    : Key{name, each.job->id, each.group(), each.instance->registration}]
          .insert(each.tags().begin(), each.tags().end());
    }
  }
  std::vector<model::Listing> listings;
  listings.reserve(tags.size());
  for (const auto& [key, all] : tags) {
    const auto& [name, job, group, registration] = key;
    listings.push_back({.instance = {.name = name,
                                     .tags = {all.begin(), all.end()},
                                     .is_ready = job.empty(),
                                     .registration = registration},
                        .job = job,
                        .group = group});
  }
  return listings;
}

}  // namespace

Result<model::Answer> answer_to(const Cluster& cluster, const model::Query& query) {
  const State& state = cluster.state();
  model::Answer answer{query};
  switch (query.kind) {
    case Kind::kService: {
      const std::vector<CatalogEntry> entries = entries_of(state, query.namespace_, query.name);
      std::size_t size = 0;
      for (auto entry = entries.begin(); entry != entries.end() && size <= model::kMaxAnswerSize;
           ++entry)
        size += entry->instance->size();
      answer.is_too_large = size > model::kMaxAnswerSize;
      if (answer.is_too_large) break;
      for (const CatalogEntry& entry : entries) answer.listings.push_back(entry.listing(state));
      break;
    }
    case Kind::kServices: {
      std::vector<model::Listing> listings = summarize(state, query.namespace_);
      std::size_t size = 0;
      for (const model::Listing& listing : listings) size += listing.instance.size();
      answer.is_too_large = size > model::kMaxAnswerSize;
      if (!answer.is_too_large) answer.listings = std::move(listings);
      break;
    }
    case Kind::kVariable:
    case Kind::kSharedVariable: {
      answer.is_denied = !Reader(cluster, query).may("read", query.namespace_, query.name);
      const Ref<SealedVariable> sealed = state.variable(query.namespace_, query.name);
      if (sealed != nullptr && !answer.is_denied)
        answer.variables.push_back(TRY(unseal(state, *sealed, cluster.config().cipher)));
      break;
    }
    case Kind::kVariables:
    case Kind::kSharedVariables: list_variables(cluster, answer); break;
    case Kind::kMembers:
      if (const Ref<SetRecord> set = state.set(Uuid::parse(query.name).value_or(Uuid{})))
        answer.rosters = rosters_of(state, *set);
      break;
    case Kind::kFile:
    case Kind::kIdentity:
    case Kind::kVaultToken:
    case Kind::kSecret: return invalid("only a node can answer that");
  }
  return answer;
}

}  // namespace drover::cluster
