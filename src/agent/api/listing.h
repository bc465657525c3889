#pragma once

#include <limits>

#include "agent/api/paging.h"

namespace drover::api {

// The helpers below work on evaluations, allocations and deployments.

inline model::Serial job_of(const cluster::Alloc& alloc) { return alloc.slot.job; }
model::Serial job_of(const auto& record) { return record.job; }

// Where to begin a scan of the ids that begin with `prefix`; empty if none can.
std::optional<Uuid> first_id(const std::string& prefix, cluster::Direction direction = {});

// Visits the records whose ids begin with `prefix`, in id order.
template <class T>
void scan_prefix(const cluster::State& state, const std::string& prefix,
                 const cluster::Visitor<T>& visit, cluster::Direction direction = {},
                 std::optional<Uuid> from = {}) {
  const std::optional<Uuid> first = first_id(prefix, direction);
  if (!first) return;
  const std::string wanted = ascii_lower(prefix);
  state.scan_by_id<T>(
      from.value_or(*first),
      [&](const cluster::Ref<T>& record) {
        return record->id.text().starts_with(wanted) && visit(record);
      },
      direction);
}

// The first `most` records whose ids begin with `prefix`, in any namespace that the caller may
// read.
template <class T>
cluster::Refs<T> readable_with_prefix(const Call& call, const std::string& prefix,
                                      std::size_t most) {
  cluster::Refs<T> found;
  scan_prefix<T>(call.state(), prefix, [&](const cluster::Ref<T>& record) {
    if (call.may("read-job", call.state().job(job_of(*record))->key.namespace_))
      found.push_back(record);
    return found.size() < most;
  });
  return found;
}

// The serial at which a page that is ordered by age begins.
Result<model::Serial> first_serial(const Call& call);

// Writes a page of the records that `keep` accepts, from the requested namespaces. They are ordered
// oldest first, or by id if the request has a prefix.
template <class T>
Status write_all(Call& call, JsonWriter& out, auto keep, auto write) {
  const cluster::State& state = call.state();
  const std::string prefix = call.parameter("prefix");
  const model::Serial first = prefix.empty() ? TRY(first_serial(call)) : 0;
  return Page::write(call, out, [&](Page& page) {
    // Caches the last job's check, since neighbouring records mostly share a job.
    std::pair<model::Serial, bool> listed{};
    const auto offer = [&](const cluster::Ref<T>& record) {
      if (const model::Serial job = job_of(*record); job != listed.first)
        listed = {job, call.lists(state.job(job)->key.namespace_)};
      return !listed.second || !keep(*record) ||
             page.offer({prefix.empty() ? std::to_string(record->serial) : record->id.text(),
                         [&](JsonWriter& to) { write(to, *record); }});
    };
    if (prefix.empty()) {
      state.scan_by_age<T>(first, offer, page.direction());
    } else {
      scan_prefix<T>(state, prefix, offer, page.direction(), Uuid::parse(page.token()));
    }
  });
}

// Writes a page of `records`, oldest first.
template <class T>
Status write_some(Call& call, JsonWriter& out, const cluster::Refs<T>& records, auto write) {
  const model::Serial first = TRY(first_serial(call));
  return Page::write(call, out, [&](Page& page) {
    std::vector<std::pair<model::Serial, const T*>> rest;
    const std::string prefix = ascii_lower(call.parameter("prefix"));
    for (const cluster::Ref<T>& record : records) {
      if (!prefix.empty() && !record->id.text().starts_with(prefix)) continue;
      if (page.is_reversed() ? record->serial <= first : record->serial >= first)
        rest.emplace_back(record->serial, record.get());
    }
    std::ranges::sort(rest);
    if (page.is_reversed()) std::ranges::reverse(rest);
    for (const auto& [serial, record] : rest) {
      if (!page.offer({std::to_string(serial), [&](JsonWriter& to) { write(to, *record); }})) break;
    }
  });
}

// Whether an allocation has one of the client statuses in the `status` parameter, if that is given.
using AllocTest = std::function<bool(const cluster::Alloc&)>;
Result<AllocTest> has_asked_status(const Call& call);

// A blocking query for the record that the route's `*` names.
template <class T, class Tables>
Status about_record(Call& call, cluster::Topic topic, cluster::Ref<T> (Tables::*find)(Uuid) const,
                    std::string_view kind, auto write) {
  const Uuid id = TRY(call.subject_id());
  return call.query(
      [&call, topic, find, id] {
        const cluster::Ref<T> record = (call.state().*find)(id);
        return record == nullptr ? call.state().last_change(topic) : record->stamps.modify_index;
      },
      [&call, find, id, kind, write](JsonWriter& out) -> Status {
        const cluster::Ref<T> record = (call.state().*find)(id);
        if (record == nullptr) return not_found("{} not found", kind);
        return write(out, *record);
      });
}

// The nodes whose ids begin with `prefix`, in id order.
cluster::Refs<cluster::NodeRecord> nodes_with_prefix(const cluster::State& state,
                                                     const std::string& prefix);
// Resolves each of `names`, which may be a node's name, its id or a unique prefix of its id.
Result<std::vector<Uuid>> find_nodes(const cluster::State& state, const Strings& names);
// The namespace that the request names, or all namespaces for "*".
Strings namespaces_asked_for(const Call& call);
// Visits the jobs of the requested namespaces in which the caller has the capability, in name
// order.
void scan_jobs_asked_for(const Call& call, const std::string& prefix, std::string_view capability,
                         const cluster::Visitor<cluster::JobRecord>& visit,
                         const Page* page = nullptr);
cluster::Refs<cluster::JobRecord> jobs_asked_for(
    const Call& call, const std::string& prefix, std::string_view capability,
    std::size_t most = std::numeric_limits<std::size_t>::max());
std::string token_of(const model::JobKey& key);

}  // namespace drover::api
