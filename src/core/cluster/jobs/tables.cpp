#include "core/cluster/jobs/tables.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <unordered_map>

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {
namespace {

int& counter_for(Tally& tally, model::ClientStatus status) {
  switch (status) {
    case model::ClientStatus::kPending: return tally.starting;
    case model::ClientStatus::kRunning: return tally.running;
    case model::ClientStatus::kComplete: return tally.complete;
    case model::ClientStatus::kFailed: return tally.failed;
    case model::ClientStatus::kLost: return tally.lost;
    case model::ClientStatus::kUnknown: return tally.unknown;
  }
  UNREACHABLE();
}

Tallies without_zeros(Tallies tallies) {
  std::erase_if(tallies, [](const auto& entry) { return entry.second == Tally{}; });
  return tallies;
}

}  // namespace

struct JobTables::Rows {
  struct PerJob {
    Ref<JobRecord> record;
    Tallies tallies;
    Index last_change = 0;
  };

  Indexed<JobRecord, By<&JobRecord::serial>, ByAll<&JobRecord::key, &JobRecord::serial>,
          ByAll<&JobRecord::is_system, &JobRecord::serial>,
          ByAll<&JobRecord::set, &JobRecord::serial>>
      jobs;
  Indexed<JobVersion, By<&JobVersion::serial>, ByAll<&JobVersion::job, &JobVersion::serial>>
      versions;
  Indexed<Slot, By<&Slot::key>> slots;
  Indexed<Eval, By<&Eval::id>, ByAll<&Eval::job, &Eval::serial>,
          ByAll<&Eval::status, &Eval::job, &Eval::serial>, By<&Eval::serial>>
      evals;
  Indexed<SharedGroups, By<&SharedGroups::serial>> shared_groups;
  std::unordered_map<const void*, Serial> shared_groups_by_identity;
  std::unordered_map<Serial, int> users_of_shared_groups;
  // By parent and idempotency token, the job of each version.
  std::map<std::pair<model::JobKey, std::string>, std::map<Serial, Serial>> dispatches;
  std::unordered_map<Serial, PerJob> per_job;
  boost::unordered_flat_map<Serial, Ref<JobVersion>> version_by_serial;
  boost::unordered_flat_map<Serial, int> allocs_by_version;

  void count(const JobVersion& version, int sign) {
    if (version.shared_groups != 0) users_of_shared_groups[version.shared_groups] += sign;
    const model::Job& spec = version.spec;
    if (spec.dispatch_idempotency_token.empty()) return;
    const std::pair key(model::JobKey{spec.namespace_, spec.parent_id},
                        spec.dispatch_idempotency_token);
    if (sign > 0) dispatches[key][version.serial] = version.job;
    if (sign < 0) dispatches[key].erase(version.serial);
    if (dispatches[key].empty()) dispatches.erase(key);
  }

  void count(const Slot& slot, int sign) {
    Tally& tally = per_job[slot.key.job].tallies[slot.key.group];
    if (slot.key.is_spare) return;
    if (slot.standing == Standing::kSucceeded) tally.slots_succeeded += sign;
    if (slot.standing == Standing::kFailed) tally.slots_failed += sign;
  }

  void count(const Alloc& alloc, int sign) {
    Tally& tally = per_job[alloc.slot.job].tallies[alloc.slot.group];
    counter_for(tally, alloc.client_status()) += sign;
    int& of_version = allocs_by_version[alloc.version];
    of_version += sign;
    if (of_version == 0) allocs_by_version.erase(alloc.version);
    if (alloc.wanted() && alloc.yields == model::Yield::kNone && !alloc.slot.is_spare)
      tally.wanted += sign;
    if (alloc.is_ready()) tally.ready += sign;
    if (!alloc.ended()) tally.crashes += sign * alloc.crashes();
  }

  template <class T>
  void recount(const Ref<T>& before, const Ref<T>& after) {
    if (before != nullptr) count(*before, -1);
    if (after != nullptr) count(*after, 1);
  }
};

JobTables::JobTables() : rows_(make_opaque<Rows>()) {}

Table<JobRecord>& JobTables::table(Of<JobRecord>) const { return rows_->jobs; }
Table<JobVersion>& JobTables::table(Of<JobVersion>) const { return rows_->versions; }
Table<SharedGroups>& JobTables::table(Of<SharedGroups>) const { return rows_->shared_groups; }
Table<Slot>& JobTables::table(Of<Slot>) const { return rows_->slots; }
Table<Eval>& JobTables::table(Of<Eval>) const { return rows_->evals; }

void JobTables::index(const Ref<JobRecord>& before, const Ref<JobRecord>& after, Topics&) {
  if (after == nullptr) {
    rows_->per_job.erase(before->serial);
  } else {
    rows_->per_job[after->serial].record = after;
  }
}

void JobTables::index(const Ref<JobVersion>& before, const Ref<JobVersion>& after, Topics&) {
  rows_->recount(before, after);
  if (after == nullptr) {
    rows_->version_by_serial.erase(before->serial);
  } else {
    rows_->version_by_serial[after->serial] = after;
  }
}

void JobTables::index(const Ref<SharedGroups>& before, const Ref<SharedGroups>& after, Topics&) {
  if (before != nullptr) {
    rows_->shared_groups_by_identity.erase(before->groups.identity());
    rows_->users_of_shared_groups.erase(before->serial);
  }
  if (after != nullptr) rows_->shared_groups_by_identity[after->groups.identity()] = after->serial;
}

void JobTables::index(const Ref<Slot>& before, const Ref<Slot>& after, Topics&) {
  rows_->recount(before, after);
}

void JobTables::index(const Ref<Alloc>& before, const Ref<Alloc>& after, Topics&) {
  rows_->recount(before, after);
}

Status JobTables::compare(const JobTables& rebuilt) const {
  for (const Ref<JobRecord>& each : rows_->jobs) {
    if (without_zeros(tallies(each->serial)) != without_zeros(rebuilt.tallies(each->serial)))
      return invalid("the tallies of job {} differ from its records", quote(each->key.id));
  }
  return {};
}

void JobTables::scan_ids(Uuid from, const Visitor<Eval>& visit, Direction direction) const {
  scan(rows_->evals, from, visit, direction);
}

void JobTables::scan_ages(Serial from, const Visitor<Eval>& visit, Direction direction) const {
  scan(rows_->evals.get<3>(), from, visit, direction);
}

Ref<JobVersion> JobTables::completed(const Ref<JobVersion>& stored) const {
  if (!stored->spec.task_groups.empty() || stored->shared_groups == 0) return stored;
  JobVersion whole = *stored;
  whole.spec.task_groups = find_in(rows_->shared_groups, whole.shared_groups)->groups;
  return std::make_shared<const JobVersion>(std::move(whole));
}

void JobTables::touch_job(Serial job, Index index) { rows_->per_job[job].last_change = index; }

Index JobTables::last_change_of_job(Serial job) const { return rows_->per_job.at(job).last_change; }

Ref<JobRecord> JobTables::job(Serial serial) const {
  const Rows::PerJob* entry = lookup(rows_->per_job, serial);
  return entry == nullptr ? nullptr : entry->record;
}

Ref<JobRecord> JobTables::job(const model::JobKey& key) const {
  const Refs<JobRecord> all = incarnations(key);
  return all.empty() || all.back()->purged ? nullptr : all.back();
}

Refs<JobRecord> JobTables::incarnations(const model::JobKey& key) const {
  return with_prefix(rows_->jobs.get<1>(), key);
}

void JobTables::scan_jobs(const model::JobKey& from, const Visitor<JobRecord>& visit,
                          Direction direction) const {
  scan(rows_->jobs.get<1>(), std::tie(from), visit, direction);
}

Ref<JobRecord> JobTables::job_after(Serial serial) const {
  const auto next = rows_->jobs.upper_bound(serial);
  return next == rows_->jobs.end() ? nullptr : *next;
}

Refs<JobRecord> JobTables::system_jobs() const { return with_prefix(rows_->jobs.get<2>(), true); }

Refs<JobRecord> JobTables::jobs_in(Serial set) const {
  return with_prefix(rows_->jobs.get<3>(), set);
}

Ref<JobVersion> JobTables::version(Serial serial) const {
  const Ref<JobVersion>* found = lookup(rows_->version_by_serial, serial);
  return found == nullptr ? nullptr : *found;
}

Refs<JobVersion> JobTables::versions_of(Serial job, std::size_t most) const {
  auto [first, last] = rows_->versions.get<1>().equal_range(std::tie(job));
  Refs<JobVersion> versions;
  while (last != first && versions.size() < most) versions.push_back(*--last);
  return versions;
}

bool JobTables::has_allocs(const JobVersion& version) const {
  return rows_->allocs_by_version.contains(version.serial);
}

Ref<SharedGroups> JobTables::shared_groups(const SharedList<model::Group>& groups) const {
  const Serial* serial = lookup(rows_->shared_groups_by_identity, groups.identity());
  return serial == nullptr ? nullptr : find_in(rows_->shared_groups, *serial);
}

bool JobTables::is_in_use(const SharedGroups& shared) const {
  const int* users = lookup(rows_->users_of_shared_groups, shared.serial);
  return users != nullptr && *users > 0;
}

Ref<JobRecord> JobTables::dispatched_with(const model::JobKey& parent,
                                          const std::string& token) const {
  const auto* versions = lookup(rows_->dispatches, std::pair(parent, token));
  Ref<JobRecord> child = versions == nullptr ? nullptr : job(versions->rbegin()->second);
  return child == nullptr || child->purged ? nullptr : child;
}

const model::Group& JobTables::group_of(const Alloc& alloc) const {
  return *version(alloc.version)->spec.find_group(alloc.slot.group);
}

Ref<Slot> JobTables::slot(const SlotKey& key) const { return find_in(rows_->slots, key); }

Refs<Slot> JobTables::slots_of(Serial job) const {
  return {rows_->slots.lower_bound(SlotKey{.job = job}),
          rows_->slots.lower_bound(SlotKey{.job = job + 1})};
}

const Tallies& JobTables::tallies(Serial job) const { return rows_->per_job.at(job).tallies; }

Ref<Eval> JobTables::eval(Uuid id) const { return find_in(rows_->evals, id); }

Refs<Eval> JobTables::evals_of(Serial job) const { return with_prefix(rows_->evals.get<1>(), job); }

Refs<Eval> JobTables::evals_with(EvalStatus status, std::optional<Serial> job) const {
  const auto& by_status = rows_->evals.get<2>();
  return job ? with_prefix(by_status, status, *job) : with_prefix(by_status, status);
}

}  // namespace drover::cluster
