// Routes that look things up: by prefix for Nomad's programs, and by any text for a person.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/overview.h"
#include "base/ordering.h"

namespace drover::api {
namespace {

using namespace cluster;

Status search(Call& call) {
  constexpr std::size_t kMostMatches = 20;
  const Json body = TRY(call.body());
  const std::string prefix = text_at(body, "Prefix");
  const std::string context = text_at(body, "Context");
  types::PrefixMatches found;
  const auto add = [&](const std::string& kind, const auto& records, auto id_of) {
    if (context != "all" && context != kind) return;
    Strings ids;
    for (std::size_t i = 0; i < std::min(records.size(), kMostMatches); ++i)
      ids.emplace_back(id_of(*records[i]));
    found.Matches.push_back({kind, std::move(ids)});
    found.Truncations.push_back({kind, records.size() > kMostMatches});
  };
  const auto own_id = [](const auto& record) { return record.id.text(); };
  const State& state = call.state();
  add("jobs", jobs_asked_for(call, prefix, "list-jobs", kMostMatches + 1),
      [](const auto& job) { return job.key.id; });
  add("allocs", readable_with_prefix<Alloc>(call, prefix, kMostMatches + 1), own_id);
  add("evals", readable_with_prefix<Eval>(call, prefix, kMostMatches + 1), own_id);
  add("deployment", readable_with_prefix<Deployment>(call, prefix, kMostMatches + 1), own_id);
  add("nodes", call.may_read_nodes() ? nodes_with_prefix(state, prefix) : Refs<NodeRecord>{},
      [](const auto& record) { return record.node.id.text(); });
  if (found.Matches.empty())
    return invalid(
        "the search context {} is not supported: use all, jobs, allocs, evals, deployment or nodes",
        quote(context));
  call.set_header("X-Nomad-LastContact", "0");
  call.reply_durably(json_text(found));
  return {};
}

bool may_search(const Call& call) {
  return call.may_read_nodes() ||
         call.access().allows_somewhere(model::Domain::kNamespace, "list-jobs");
}

constexpr std::size_t kMostOfAKind = 10;

class Finder {
 public:
  explicit Finder(const Call& call) : call_(call), state_(call.state()), text_(call.subject()) {}

  std::vector<types::Match> run() {
    state_.scan_jobs({}, [&](const Ref<JobRecord>& job) {
      if (!job->purged) add_named("job", job->key);
      return true;
    });
    for (const Ref<SetRecord>& set : state_.sets()) {
      if (!set->deleted_at) add_named("jobset", set->key);
    }
    if (call_.may_read_nodes()) add_places();
    for (const Ref<Alloc>& alloc : readable_with_prefix<Alloc>(call_, text_, kMostOfAKind)) {
      const model::JobKey& job = state_.job(alloc->slot.job)->key;
      found_.push_back({"allocation", alloc->id.text(),
                        model::alloc_name(job.id, alloc->slot.group, alloc->slot.index),
                        job.namespace_, job.id});
    }
    add_of_jobs<Deployment>("deployment");
    add_of_jobs<Eval>("evaluation");
    put_first(found_,
              [&](const types::Match& each) { return each.ID == text_ || each.Name == text_; });
    return std::move(found_);
  }

 private:
  // An exact match is never crowded out.
  bool has_room(std::string_view kind, const std::string& name) {
    return ++counts_[kind] <= kMostOfAKind || name == text_;
  }

  void add_named(std::string_view kind, const model::JobKey& key) {
    if (contains(key.id, text_) && call_.may("read-job", key.namespace_) && has_room(kind, key.id))
      found_.push_back({kind, key.id, key.id, key.namespace_});
  }

  void add_places() {
    const Refs<NodeRecord> by_id = nodes_with_prefix(state_, text_);
    for (const Ref<NodeRecord>& record : nodes_with_prefix(state_, "")) {
      const model::Node& node = record->node;
      const bool has_id =
          !by_id.empty() && by_id.front()->node.id <= node.id && node.id <= by_id.back()->node.id;
      if ((has_id || contains(node.name, text_)) && has_room("node", node.name))
        found_.push_back({"node", node.id.text(), node.name});
    }
    for (const auto& [zone, tally] : state_.zones().by_name) {
      if (contains(zone, text_) && has_room("zone", zone)) found_.push_back({"zone", zone, zone});
    }
  }

  template <class T>
  void add_of_jobs(std::string_view kind) {
    for (const Ref<T>& record : readable_with_prefix<T>(call_, text_, kMostOfAKind)) {
      const model::JobKey& job = state_.job(record->job)->key;
      found_.push_back({kind, record->id.text(), job.id, job.namespace_, job.id});
    }
  }

  const Call& call_;
  const State& state_;
  const std::string& text_;
  std::vector<types::Match> found_;
  std::map<std::string_view, std::size_t> counts_;
};

Status find_anything(Call& call) {
  return call.query([&call] { return call.state().counters().index; },
                    [&call](JsonWriter& out) {
                      write_json(out, Finder(call).run());
                      return Status();
                    });
}

}  // namespace

Routes search_routes() {
  const Permission need = needs::in_some_namespace("read-job").or_else(may_search);
  return {{Verb::kQuestion, "/v1/search", search, need},
          {Verb::kRead, "/v1/find/*", find_anything, need}};
}

}  // namespace drover::api
