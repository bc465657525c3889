#pragma once

#include "api/call.h"
#include "cluster/state/state.h"

namespace drover::api {

// One record of a list that can be paged and filtered.
struct Entry {
  model::Index order;  // Lists are sorted by this, then by name. 0 in one sorted by name alone.
  std::string name;
  std::function<void(JsonWriter&)> write;
  std::function<void(JsonWriter&)> write_for_filter{};  // If filters see more than the list shows.
};

// Writes the page that `filter`, `per_page`, `next_token` and `reverse` ask for.
Status write_page(Call& call, std::vector<Entry> entries, JsonWriter& out);

// If the list shows its job's namespace. Oldest first, unless a prefix is given: then by
// id.
template <class T>
void add_entry(const Call& call, model::Serial job, const cluster::Ref<T>& record,
               std::vector<Entry>& entries, std::function<void(JsonWriter&)> write) {
  if (!call.lists(call.state().job(job)->key.namespace_)) return;
  entries.push_back({call.parameter("prefix").empty() ? record->stamps.create_index : 0,
                     record->id.text(), std::move(write)});
}

// A blocking query for the record that the route's `*` names.
template <class T>
Status about_record(Call& call, cluster::Table table,
                    cluster::Ref<T> (cluster::State::*find)(Uuid) const, std::string_view kind,
                    auto write) {
  const Uuid id = TRY(call.subject_id());
  return call.query(
      [&call, table, find, id] {
        const cluster::Ref<T> record = (call.state().*find)(id);
        return record == nullptr ? call.state().last_change(table) : record->stamps.modify_index;
      },
      [&call, find, id, kind, write](JsonWriter& out) -> Status {
        const cluster::Ref<T> record = (call.state().*find)(id);
        if (record == nullptr) return not_found("{} not found", kind);
        return write(out, *record);
      });
}

// The records whose ids begin with `prefix`, in id order.
cluster::Refs<cluster::Alloc> allocs_with_prefix(const cluster::State& state,
                                                 const std::string& prefix);
cluster::Refs<cluster::Eval> evals_with_prefix(const cluster::State& state,
                                               const std::string& prefix);
cluster::Refs<cluster::Deployment> deployments_with_prefix(const cluster::State& state,
                                                           const std::string& prefix);
cluster::Refs<cluster::NodeRecord> nodes_with_prefix(const cluster::State& state,
                                                     const std::string& prefix);
// By name, id or unique prefix.
Result<Uuid> find_node(const cluster::State& state, const std::string& name);
// The one that is asked for, or all for "*".
Strings namespaces_asked_for(const Call& call);
// In the namespaces that are asked for, where the caller has the capability.
cluster::Refs<cluster::JobRecord> jobs_asked_for(const Call& call, const std::string& prefix,
                                                 std::string_view capability);

}  // namespace drover::api
