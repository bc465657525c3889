#include "api/listing.h"

#include <algorithm>

#include "api/filter.h"

namespace drover::api {
namespace {

using cluster::Ref;
using cluster::Refs;
using cluster::State;

std::string token_of(const Entry& entry) {
  return entry.order == 0 ? entry.name : fmt::format("{}.{}", entry.order, entry.name);
}

// The entry that a token names may be gone, so the page begins with whatever would follow it.
void drop_before(const std::string& token, bool reverse, std::vector<Entry>& entries) {
  if (token.empty() || entries.empty()) return;
  model::Index order = 0;
  std::string name = token;
  if (entries[0].order != 0) {
    order = parse_integer<model::Index>(token.substr(0, token.find('.'))).value_or(0);
    name = token.substr(token.find('.') + 1);
  }
  std::erase_if(entries, [&](const Entry& entry) {
    const auto position = std::tie(entry.order, entry.name) <=> std::tie(order, name);
    return reverse ? std::is_gt(position) : std::is_lt(position);
  });
}

Result<bool> passes(const Filter& filter, const Entry& entry) {
  if (!filter) return true;
  JsonWriter out;
  (entry.write_for_filter ? entry.write_for_filter : entry.write)(out);
  const Result<bool> result = parse_json(out.take()).and_then(filter);
  return result ? result : invalid("failed to read result page: {}", result.error().message);
}

template <class T>
Refs<T> with_prefix(const State& state, void (State::*scan)(Uuid, const State::Visitor<T>&) const,
                    const std::string& prefix, auto id_of) {
  Refs<T> found;
  const std::optional<Uuid> first = Uuid::first_with_prefix(prefix);
  if (!first) return found;
  const std::string wanted = ascii_lower(prefix);
  (state.*scan)(*first, [&](const Ref<T>& record) {
    const bool matches = wanted.empty() || std::invoke(id_of, *record).text().starts_with(wanted);
    if (matches) found.push_back(record);
    return matches;
  });
  return found;
}

}  // namespace

Status write_page(Call& call, std::vector<Entry> entries, JsonWriter& out) {
  const std::int64_t per_page = TRY(call.number("per_page"));
  const bool reverse = TRY(call.flag("reverse"));
  Result<Filter> filter;
  if (const std::string text = call.parameter("filter"); !text.empty()) filter = parse_filter(text);
  if (!filter) return invalid("failed to create result paginator: {}", filter.error().message);

  drop_before(call.parameter("next_token"), reverse, entries);
  std::vector<const Entry*> sorted;
  sorted.reserve(entries.size());
  for (const Entry& entry : entries) sorted.push_back(&entry);
  std::ranges::sort(sorted, {},
                    [](const Entry* entry) { return std::tie(entry->order, entry->name); });
  if (reverse) std::ranges::reverse(sorted);

  std::vector<const Entry*> page;
  for (const Entry* entry : sorted) {
    if (!TRY(passes(*filter, *entry))) continue;
    if (per_page > 0 && std::ssize(page) == per_page) {
      call.set_header("X-Nomad-NextToken", token_of(*entry));
      break;
    }
    page.push_back(entry);
  }
  out.array(page, [&](const Entry* entry) { entry->write(out); });
  return {};
}

Refs<cluster::Alloc> allocs_with_prefix(const State& state, const std::string& prefix) {
  return with_prefix(state, &State::scan_allocs, prefix, &cluster::Alloc::id);
}

Refs<cluster::Eval> evals_with_prefix(const State& state, const std::string& prefix) {
  return with_prefix(state, &State::scan_evals, prefix, &cluster::Eval::id);
}

Refs<cluster::Deployment> deployments_with_prefix(const State& state, const std::string& prefix) {
  return with_prefix(state, &State::scan_deployments, prefix, &cluster::Deployment::id);
}

Refs<cluster::NodeRecord> nodes_with_prefix(const State& state, const std::string& prefix) {
  Refs<cluster::NodeRecord> nodes =
      with_prefix(state, &State::scan_nodes, prefix,
                  [](const cluster::NodeRecord& record) { return record.node.id; });
  std::erase_if(nodes, [](const auto& record) { return record->purged; });
  return nodes;
}

Result<Uuid> find_node(const State& state, const std::string& name) {
  Refs<cluster::NodeRecord> found =
      Uuid::parse(name) ? Refs<cluster::NodeRecord>{} : nodes_with_prefix(state, "");
  std::erase_if(found, [&](const auto& record) { return record->node.name != name; });
  if (found.empty() && !name.empty()) found = nodes_with_prefix(state, name);
  if (found.empty()) return not_found("node {} not found", quote(name));
  if (found.size() > 1) return invalid("{} matches {} nodes", quote(name), found.size());
  return found[0]->node.id;
}

Strings namespaces_asked_for(const Call& call) {
  if (call.namespace_name() != "*") return {call.namespace_name()};
  Strings names;
  for (const auto& scope : call.state().scopes(cluster::ScopeKind::kNamespace))
    names.push_back(scope->name);
  return names;
}

Refs<cluster::JobRecord> jobs_asked_for(const Call& call, const std::string& prefix,
                                        std::string_view capability) {
  const std::string namespace_name = call.namespace_name();
  Refs<cluster::JobRecord> found;
  const bool everywhere = namespace_name == "*";
  call.state().scan_jobs(everywhere ? model::JobKey{} : model::JobKey{namespace_name, prefix},
                         [&](const Ref<cluster::JobRecord>& job) {
                           const bool matches =
                               (everywhere || job->key.namespace_ == namespace_name) &&
                               job->key.id.starts_with(prefix);
                           if (matches && !job->purged && call.may(capability, job->key.namespace_))
                             found.push_back(job);
                           return matches || everywhere;
                         });
  return found;
}

}  // namespace drover::api
