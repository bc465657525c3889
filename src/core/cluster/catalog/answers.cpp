#include "core/cluster/catalog/answers.h"

#include "core/cluster/catalog/listings.h"
#include "core/cluster/sets/members.h"
#include "core/cluster/variables/requests.h"

namespace drover::cluster {
namespace {

using Kind = model::Query::Kind;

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
      if (const Ref<SealedVariable> sealed = state.variable(query.namespace_, query.name))
        answer.variables.push_back(TRY(unseal(*sealed, cluster.config().cipher)));
      break;
    case Kind::kVariables:
      for (const Ref<SealedVariable>& each :
           state.variables(query.namespace_, std::string(model::kJobsPath))) {
        if (each->path == model::kJobsPath || (each->path + "/").starts_with(query.name + "/"))
          answer.variables.push_back({each->namespace_, each->path, {}, each->stamps});
      }
      break;
    case Kind::kMembers:
      if (const Ref<SetRecord> set = state.set(Uuid::parse(query.name).value_or(Uuid{})))
        answer.rosters = rosters_of(state, *set);
      break;
    case Kind::kFile: return invalid("only a node can read its files");
  }
  return answer;
}

}  // namespace drover::cluster
