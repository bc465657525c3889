#include "agent/api/listing.h"

#include <algorithm>

namespace drover::api {

using cluster::Direction;
using cluster::Ref;
using cluster::Refs;
using cluster::State;

std::optional<Uuid> first_id(const std::string& prefix, Direction direction) {
  const std::optional<Uuid> lowest = Uuid::first_with_prefix(prefix);
  if (!lowest || direction == Direction::kForwards) return lowest;
  return Uuid::parse(prefix + Uuid{~0ULL, ~0ULL}.text().substr(prefix.size()));
}

Result<model::Serial> first_serial(const Call& call) {
  return TRY(call.number("next_token",
                         TRY(call.flag("reverse")) ? std::numeric_limits<std::int64_t>::max() : 0));
}

Result<AllocTest> has_asked_status(const Call& call) {
  static const Strings kKnown{"pending", "running", "complete", "failed", "lost", "unknown"};
  const Strings asked =
      call.parameter("status").empty() ? Strings{} : split(call.parameter("status"), ",");
  for (const std::string& status : asked) {
    if (std::ranges::count(kKnown, status) == 0)
      return invalid("the status {} is none of {}", quote(status), join(kKnown, ", "));
  }
  return [asked = std::set<std::string, std::less<>>(asked.begin(), asked.end())](
             const cluster::Alloc& alloc) {
    return asked.empty() || asked.contains(name_of(alloc.client_status()));
  };
}

Refs<cluster::NodeRecord> nodes_with_prefix(const State& state, const std::string& prefix) {
  Refs<cluster::NodeRecord> found;
  const std::optional<Uuid> first = first_id(prefix);
  if (!first) return found;
  const std::string wanted = ascii_lower(prefix);
  state.scan_nodes(*first, [&](const Ref<cluster::NodeRecord>& record) {
    const bool matches = wanted.empty() || record->node.id.text().starts_with(wanted);
    if (matches && !record->purged) found.push_back(record);
    return matches;
  });
  return found;
}

Result<std::vector<Uuid>> find_nodes(const State& state, const Strings& names) {
  std::map<std::string_view, Refs<cluster::NodeRecord>> by_name;
  const bool has_names = !std::ranges::all_of(
      names, [](const std::string& name) { return Uuid::parse(name).has_value(); });
  for (const auto& record : has_names ? nodes_with_prefix(state, "") : Refs<cluster::NodeRecord>{})
    by_name[record->node.name].push_back(record);
  std::vector<Uuid> ids;
  for (const std::string& name : names) {
    Refs<cluster::NodeRecord> found =
        Uuid::parse(name) ? Refs<cluster::NodeRecord>{} : by_name[name];
    if (found.empty() && !name.empty()) found = nodes_with_prefix(state, name);
    if (found.empty()) return not_found("node {} not found", quote(name));
    if (found.size() > 1) return invalid("{} matches {} nodes", quote(name), found.size());
    ids.push_back(found[0]->node.id);
  }
  return ids;
}

Strings namespaces_asked_for(const Call& call) {
  if (call.namespace_name() != "*") return {call.namespace_name()};
  Strings names;
  for (const auto& scope : call.state().scopes(cluster::ScopeKind::kNamespace))
    names.push_back(scope->name);
  return names;
}

// The token is unambiguous, because a namespace's name has no dot.
std::string token_of(const model::JobKey& key) { return key.namespace_ + "." + key.id; }

void scan_jobs_asked_for(const Call& call, const std::string& prefix, std::string_view capability,
                         const cluster::Visitor<cluster::JobRecord>& visit, const Page* page) {
  const bool is_reversed = page != nullptr && page->is_reversed();
  const std::string token = page == nullptr ? "" : page->token();
  const model::JobKey resumed{token.substr(0, token.find('.')), token.substr(token.find('.') + 1)};
  Strings names = namespaces_asked_for(call);
  if (is_reversed) std::ranges::reverse(names);
  bool goes_on = true;
  for (const std::string& name : names) {
    if (!goes_on || !call.may(capability, name)) continue;
    model::JobKey from{name, is_reversed ? prefix + '\xff' : prefix};  // No UTF-8 has that byte.
    if (!token.empty()) from = is_reversed ? std::min(from, resumed) : std::max(from, resumed);
    call.state().scan_jobs(
        from,
        [&](const Ref<cluster::JobRecord>& job) {
          if (job->key.namespace_ != name || !job->key.id.starts_with(prefix)) return false;
          goes_on = job->purged || visit(job);
          return goes_on;
        },
        is_reversed ? Direction::kBackwards : Direction::kForwards);
  }
}

Refs<cluster::JobRecord> jobs_asked_for(const Call& call, const std::string& prefix,
                                        std::string_view capability, std::size_t most) {
  Refs<cluster::JobRecord> found;
  scan_jobs_asked_for(call, prefix, capability, [&](const Ref<cluster::JobRecord>& job) {
    found.push_back(job);
    return found.size() < most;
  });
  return found;
}

}  // namespace drover::api
