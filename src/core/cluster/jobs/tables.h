#pragma once

#include <limits>

#include "core/cluster/jobs/records.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

// How a group's allocations and slots stand.
struct Tally {
  int starting = 0;
  int running = 0;
  int unknown = 0;
  int complete = 0;
  int failed = 0;
  int lost = 0;
  int wanted = 0;  // Counts each slot at most once.
  int slots_succeeded = 0;
  int slots_failed = 0;
  int ready = 0;
  int crashes = 0;  // Task crashes in the allocations that have not ended.

  [[nodiscard]] int unended() const { return starting + running + unknown; }
  bool operator==(const Tally&) const = default;
};
using Tallies = std::map<std::string, Tally, std::less<>>;

// Jobs with their versions, slots and evaluations, and the tallies of their allocations.
class JobTables {
 public:
  [[nodiscard]] Ref<JobRecord> job(Serial serial) const;
  [[nodiscard]] Ref<JobRecord> job(const model::JobKey& key) const;  // Never a purged one.
  [[nodiscard]] Refs<JobRecord> incarnations(const model::JobKey& key) const;
  void scan_jobs(const model::JobKey& from, const Visitor<JobRecord>& visit,
                 Direction direction = {}) const;  // Purged ones too.
  [[nodiscard]] Ref<JobRecord> job_after(Serial serial) const;
  [[nodiscard]] Refs<JobRecord> system_jobs() const;
  [[nodiscard]] Refs<JobRecord> jobs_in(Serial set) const;  // Oldest first.
  [[nodiscard]] Ref<JobVersion> version(Serial serial) const;
  // Newest first.
  [[nodiscard]] Refs<JobVersion> versions_of(
      Serial job, std::size_t most = std::numeric_limits<std::size_t>::max()) const;
  [[nodiscard]] bool has_allocs(const JobVersion& version) const;
  // The record that shares this list's storage. An equal copy does not match.
  [[nodiscard]] Ref<SharedGroups> shared_groups(const SharedList<model::Group>& groups) const;
  [[nodiscard]] bool is_in_use(const SharedGroups& shared) const;
  // The child that a dispatch with this idempotency token made, unless it has been purged.
  [[nodiscard]] Ref<JobRecord> dispatched_with(const model::JobKey& parent,
                                               const std::string& token) const;
  // The allocation's group, in the job version that the allocation runs.
  [[nodiscard]] const model::Group& group_of(const Alloc& alloc) const;
  [[nodiscard]] Ref<Slot> slot(const SlotKey& key) const;
  [[nodiscard]] Refs<Slot> slots_of(Serial job) const;
  [[nodiscard]] const Tallies& tallies(Serial job) const;
  [[nodiscard]] Ref<Eval> eval(Uuid id) const;
  [[nodiscard]] Refs<Eval> evals_of(Serial job) const;  // Oldest first.
  [[nodiscard]] Refs<Eval> evals_with(EvalStatus status, std::optional<Serial> job = {}) const;

 protected:
  JobTables();
  [[nodiscard]] Table<JobRecord>& table(Of<JobRecord>) const;
  [[nodiscard]] Table<JobVersion>& table(Of<JobVersion>) const;
  [[nodiscard]] Table<SharedGroups>& table(Of<SharedGroups>) const;
  [[nodiscard]] Table<Slot>& table(Of<Slot>) const;
  [[nodiscard]] Table<Eval>& table(Of<Eval>) const;
  void index(const Ref<JobRecord>& before, const Ref<JobRecord>& after, Topics&);
  void index(const Ref<JobVersion>& before, const Ref<JobVersion>& after, Topics&);
  void index(const Ref<SharedGroups>& before, const Ref<SharedGroups>& after, Topics&);
  void index(const Ref<Slot>& before, const Ref<Slot>& after, Topics&);
  void index(const Ref<Alloc>& before, const Ref<Alloc>& after, Topics&);
  [[nodiscard]] Status compare(const JobTables& rebuilt) const;
  void scan_ids(Uuid from, const Visitor<Eval>& visit, Direction direction) const;
  void scan_ages(Serial from, const Visitor<Eval>& visit, Direction direction) const;
  // Fills in the groups of a stored version that keeps them in a SharedGroups record.
  [[nodiscard]] Ref<JobVersion> completed(const Ref<JobVersion>& stored) const;
  void touch_job(Serial job, Index index);
  [[nodiscard]] Index last_change_of_job(Serial job) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
