#pragma once

#include <functional>
#include <limits>
#include <set>

#include "base/result.h"
#include "core/cluster/state/scan.h"
#include "core/cluster/state/sites.h"
#include "core/cluster/state/zones.h"

namespace drover::cluster {

// How a group's allocations and slots stand.
struct Tally {
  int starting = 0;
  int running = 0;
  int unknown = 0;
  int complete = 0;
  int failed = 0;
  int lost = 0;
  int wanted = 0;  // Once for each slot.
  int slots_succeeded = 0;
  int slots_failed = 0;
  int ready = 0;
  int crashes = 0;  // Of the tasks of those that have not ended.

  [[nodiscard]] int unended() const { return starting + running + unknown; }
  bool operator==(const Tally&) const = default;
};
using Tallies = std::map<std::string, Tally, std::less<>>;

enum class Table : std::uint8_t {
  kJobs,
  kEvals,
  kAllocs,
  kNodes,
  kScopes,
  kDeployments,
  kServices,
  kVariables,
  kSets,
  kAccess,
  kSettings
};

// The server's records, and the indexes that follow from them. Every change goes through put()
// and erase(), which is what keeps the two in step. Lookups give null for what is absent.
class State {
 public:
  // Return false to end the scan. A scan begins at `from`, or at whatever would follow that.
  template <class T>
  using Visitor = std::function<bool(const Ref<T>&)>;

  State(const Counters& counters, const std::vector<Record>& records);
  State(State&&) noexcept;
  State& operator=(State&&) noexcept;
  ~State();

  // Begins a step. If it changes anything, all its changes share one new index and this time.
  void begin_step(Instant now);
  [[nodiscard]] Instant now() const { return now_; }

  // Stamps the record, and gives it a serial if it has none.
  template <class T>
  Ref<T> put(T record) {
    stamp(record.serial, record.stamps);
    Ref<T> shared = std::make_shared<const T>(std::move(record));
    replace(shared, true);
    return shared;
  }
  void erase(const Record& record);
  // For records that must refer to each other from the start.
  Serial reserve_serial() { return ++counters_.last_serial; }
  // These are stored with the next change.
  void name_cluster(Uuid id) { counters_.cluster = id; }
  void name_key(std::string fingerprint) { counters_.key_fingerprint = std::move(fingerprint); }
  void note_bootstrap() { counters_.bootstrapped_at = counters_.index; }
  // Repeats what another server's state went through, and notes no change of its own.
  void replay(const Counters& counters, const Changes& changes);
  // Not stored: it only ranks the node.
  void set_connected(Uuid node, bool connected);
  [[nodiscard]] bool has_changes() const { return !changes_.empty(); }
  [[nodiscard]] std::size_t count_changes() const { return changes_.size(); }
  [[nodiscard]] Changes take_changes();

  [[nodiscard]] const Counters& counters() const { return counters_; }
  // The index of the last change to a table, or to anything of the job with this name.
  [[nodiscard]] Index last_change(Table table) const;
  [[nodiscard]] Index last_change(const model::JobKey& key) const;

  [[nodiscard]] Ref<JobRecord> job(Serial serial) const;
  [[nodiscard]] Ref<JobRecord> job(const model::JobKey& key) const;  // Never a purged one.
  [[nodiscard]] Refs<JobRecord> incarnations(const model::JobKey& key) const;
  void scan_jobs(const model::JobKey& from, const Visitor<JobRecord>& visit,
                 Direction direction = {}) const;  // Purged ones too.
  [[nodiscard]] Ref<JobRecord> job_after(Serial serial) const;
  [[nodiscard]] Refs<JobRecord> system_jobs() const;

  [[nodiscard]] Ref<SetRecord> set(Serial serial) const;  // These two find deleted ones too.
  [[nodiscard]] Ref<SetRecord> set(Uuid id) const;
  [[nodiscard]] Ref<SetRecord> set(const model::JobKey& key) const;
  [[nodiscard]] Refs<SetRecord> sets_named(const model::JobKey& key) const;  // Oldest first.
  [[nodiscard]] Refs<SetRecord> sets() const;                                // By name.
  [[nodiscard]] Refs<JobRecord> jobs_in(Serial set) const;                   // Oldest first.
  // The node meta keys by which some set that goes on asks for exclusive placement.
  [[nodiscard]] const Counts& exclusive_keys() const;

  [[nodiscard]] Ref<JobVersion> version(Serial serial) const;
  // Newest first.
  [[nodiscard]] Refs<JobVersion> versions_of(
      Serial job, std::size_t most = std::numeric_limits<std::size_t>::max()) const;
  [[nodiscard]] bool has_allocs(const JobVersion& version) const;
  // The record that has this very list in memory.
  [[nodiscard]] Ref<SharedGroups> shared_groups(const SharedList<model::Group>& groups) const;
  [[nodiscard]] bool is_in_use(const SharedGroups& shared) const;
  // The child that a dispatch with this idempotency token made, unless it has been purged.
  [[nodiscard]] Ref<JobRecord> dispatched_with(const model::JobKey& parent,
                                               const std::string& token) const;
  // As the version that it runs has it.
  [[nodiscard]] const model::Group& group_of(const Alloc& alloc) const;

  [[nodiscard]] Ref<Slot> slot(const SlotKey& key) const;
  [[nodiscard]] Refs<Slot> slots_of(Serial job) const;
  [[nodiscard]] const Tallies& tallies(Serial job) const;

  [[nodiscard]] Ref<Eval> eval(Uuid id) const;
  [[nodiscard]] Refs<Eval> evals_of(Serial job) const;  // Oldest first.
  [[nodiscard]] Refs<Eval> evals_with(EvalStatus status, std::optional<Serial> job = {}) const;

  [[nodiscard]] Ref<Alloc> alloc(Uuid id) const;
  [[nodiscard]] Refs<Alloc> allocs_of(Serial job) const;           // By slot, then oldest first.
  [[nodiscard]] Refs<Alloc> allocs_in(const SlotKey& slot) const;  // Oldest first.
  [[nodiscard]] Refs<Alloc> allocs_on(Uuid node) const;            // Oldest first.
  // By the name of a service, the allocations that have it in the catalog, in any namespace.
  using Providers = std::map<std::string, std::set<Uuid>, std::less<>>;
  [[nodiscard]] const Providers& providers() const;

  [[nodiscard]] Ref<Deployment> deployment(Uuid id) const;
  [[nodiscard]] Ref<Deployment> deployment_of(
      Serial job) const;  // The last of its current version.
  [[nodiscard]] Ref<Deployment> last_deployment(Serial job) const;  // Of any version.
  [[nodiscard]] Refs<Deployment> deployments_of(Serial job) const;  // Oldest first.

  // These two are for evaluations, allocations and deployments.
  template <class T>
  void scan_by_id(Uuid from, const Visitor<T>& visit, Direction direction = {}) const;
  template <class T>
  void scan_by_age(Serial from, const Visitor<T>& visit, Direction direction = {}) const;

  [[nodiscard]] Ref<SealedVariable> variable(const std::string& namespace_name,
                                             const std::string& path) const;
  [[nodiscard]] Refs<SealedVariable> variables(const std::string& namespace_name,
                                               const std::string& prefix) const;  // By path.

  [[nodiscard]] Ref<NodeRecord> node(Uuid id) const;  // Purged ones too.
  void scan_nodes(Uuid from, const Visitor<NodeRecord>& visit) const;
  [[nodiscard]] const Sites& sites() const;
  [[nodiscard]] const Zones& zones() const;
  [[nodiscard]] Ref<Zone> brake(const std::string& zone) const;
  [[nodiscard]] Refs<Zone> brakes() const;

  [[nodiscard]] Ref<Scope> scope(ScopeKind kind, const std::string& name) const;
  [[nodiscard]] Refs<Scope> scopes(ScopeKind kind) const;  // By name.
  [[nodiscard]] Ref<Settings> settings() const;
  [[nodiscard]] Ref<Restoration> restoration() const;
  [[nodiscard]] Ref<ReportedAlloc> reported_alloc(Uuid id) const;
  [[nodiscard]] Refs<ReportedAlloc> reported_allocs(std::optional<Uuid> node = {}) const;

  [[nodiscard]] Ref<Policy> policy(const std::string& name) const;
  [[nodiscard]] Refs<Policy> policies() const;  // By name.
  [[nodiscard]] Ref<Token> token(Uuid accessor) const;
  [[nodiscard]] Ref<Token> token_with_digest(const std::string& secret_digest) const;
  [[nodiscard]] Refs<Token> tokens() const;

  [[nodiscard]] std::vector<Record> records() const;
  // audit.cpp
  [[nodiscard]] Status audit() const;

 private:
  struct Tables;

  void stamp(Serial& serial, Stamps& stamps);
  void advance_index();
  void replace(const Record& record, bool keep);

  std::unique_ptr<Tables> tables_;
  Counters counters_;
  Changes changes_;
  Instant now_{};
  bool step_has_index_ = false;
};

}  // namespace drover::cluster
