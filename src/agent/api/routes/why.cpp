// /v1/why.

#include "core/cluster/why.h"

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "core/cluster/jobs/status.h"

namespace drover::api {
namespace {

using namespace cluster;

constexpr std::size_t kMostListed = 20;
const Strings kKinds{"job", "jobset", "allocation", "deployment", "node", "zone"};

struct Candidate {
  std::string_view kind;
  std::string id;
  std::string name;
  std::function<Explanation(const Explainer&)> explain;
};

template <class T>
Candidate candidate(std::string_view kind, std::string id, std::string name, const Ref<T>& record) {
  return {kind, std::move(id), std::move(name), [record](const Explainer& explainer) {
            return cluster::explanation_of(explainer, *record);
          }};
}

// A deleted set is included, like a purged job, because the question may be about its stop.
Refs<SetRecord> sets_with_prefix(const Call& call, const std::string& prefix) {
  const State& state = call.state();
  Refs<SetRecord> sets = state.sets();
  std::erase_if(sets, [&](const Ref<SetRecord>& set) {
    if (!call.lists(set->key.namespace_)) return true;
    if (!set->deleted_at) return !set->key.id.starts_with(prefix);
    return set->key.id != prefix || state.set(set->key) != nullptr ||
           state.jobs_in(set->serial).empty();
  });
  return sets;
}

void add_nodes_and_zones(const Call& call, const std::string& prefix,
                         std::vector<Candidate>& found) {
  for (const Ref<NodeRecord>& record : nodes_with_prefix(call.state(), "")) {
    if (record->node.name != prefix && !record->node.id.text().starts_with(prefix)) continue;
    found.push_back({"node", record->node.id.text(), record->node.name,
                     [&call, record](const Explainer& explainer) {
                       return cluster::explanation_of(
                           explainer, *record,
                           [&](const std::string& name) { return call.may("read-job", name); });
                     }});
  }
  for (const auto& [zone, tally] : call.state().zones().by_name) {
    if (zone.starts_with(prefix))
      found.push_back({"zone", zone, zone, [name = zone](const Explainer& explainer) {
                         return cluster::explanation_of_zone(explainer, name);
                       }});
  }
}

// Ids are unique in the cluster, so an allocation is found in any namespace that may be read.
std::vector<Candidate> candidates_for(const Call& call, const std::string& prefix) {
  const State& state = call.state();
  const auto may_read = [&](Serial job) {
    return call.may("read-job", state.job(job)->key.namespace_);
  };
  std::vector<Candidate> found;
  Refs<JobRecord> jobs = jobs_asked_for(call, prefix, "read-job");
  // A purged job is hidden, but its stop may be the very thing that is asked about.
  const Refs<JobRecord> purged = state.incarnations({call.namespace_name(), prefix});
  if (!purged.empty() && purged.back()->purged && may_read(purged.back()->serial) &&
      status_of(state, *purged.back()) != JobStatus::kDead)
    jobs.push_back(purged.back());
  for (const Ref<JobRecord>& job : jobs)
    found.push_back(candidate("job", job->key.id, "in namespace " + job->key.namespace_, job));
  for (const Ref<SetRecord>& set : sets_with_prefix(call, prefix))
    found.push_back(candidate("jobset", set->key.id, "in namespace " + set->key.namespace_, set));
  for (const Ref<Alloc>& alloc : prefix.empty()
                                     ? Refs<Alloc>{}
                                     : readable_with_prefix<Alloc>(call, prefix, kMostListed + 1)) {
    const SlotKey& slot = alloc->slot;
    found.push_back(
        candidate("allocation", alloc->id.text(),
                  model::alloc_name(state.job(slot.job)->key.id, slot.group, slot.index), alloc));
  }
  for (const Ref<Deployment>& each :
       prefix.empty() ? Refs<Deployment>{}
                      : readable_with_prefix<Deployment>(call, prefix, kMostListed + 1))
    found.push_back(
        candidate("deployment", each->id.text(), "of " + state.job(each->job)->key.id, each));
  if (call.may_read_nodes()) add_nodes_and_zones(call, prefix, found);
  const std::string kind = call.parameter("kind");
  std::erase_if(found, [&](const Candidate& each) { return !kind.empty() && each.kind != kind; });
  const auto is_exact = [&](const Candidate& each) {
    return each.id == prefix || (each.kind == "node" && each.name == prefix);
  };
  if (std::ranges::any_of(found, is_exact)) std::erase_if(found, std::not_fn(is_exact));
  return found;
}

Failure unknown(const Call& call) {
  Strings names;
  for (const Candidate& each : candidates_for(call, ""))
    names.push_back(each.kind.starts_with("job") ? each.id : each.name);
  return not_found(
      "No job, job set, allocation, deployment, node or zone has the id or prefix {}.{}",
      quote(call.subject()), did_you_mean(call.subject(), names));
}

Failure ambiguous(const Call& call, const std::vector<Candidate>& found) {
  std::string list;
  for (std::size_t i = 0; i < std::min(found.size(), kMostListed); ++i)
    list += fmt::format("\n  {:<10}  {}  {}", found[i].kind, found[i].id, found[i].name);
  return invalid("{} matches {} things:{}", quote(call.subject()),
                 found.size() > kMostListed ? "many" : std::to_string(found.size()), list);
}

Status explain(Call& call) {
  if (const std::string kind = call.parameter("kind");
      !kind.empty() && std::ranges::count(kKinds, kind) == 0)
    return invalid("the kind must be one of {}, not {}", join(kKinds, ", "), quote(kind));
  return call.query([&call] { return call.state().counters().index; },
                    [&call](JsonWriter& out) -> Status {
                      const std::vector<Candidate> found = candidates_for(call, call.subject());
                      if (found.size() != 1)
                        return found.empty() ? unknown(call) : ambiguous(call, found);
                      const Explanation why = found[0].explain(call.server().host().explainer());
                      write_json(out, types::Why{why.kind, why.id, why.state,
                                                 views_of(why.reasons, types::reason_view)});
                      return {};
                    });
}

}  // namespace

Routes why_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/why/*", explain,
           in_some_namespace("read-job").or_else([](const Call& call) {
             return call.may_read_nodes();
           }),
           Target::kLeader}};
}

}  // namespace drover::api
