#pragma once

#include <set>

#include "base/random.h"
#include "base/result.h"
#include "cluster/jobs/plan.h"
#include "cluster/state/state.h"

namespace drover::cluster {

constexpr std::size_t kVersionsKept = 6;

// Decides what should run where. Owns no clock, socket, thread or file; not thread-safe.
//
// A request records an intent and marks what to look at; reconcile() then derives the rest from
// the state. So a crash between the two loses nothing. A request that fails changes nothing.
class Cluster {
 public:
  struct Receipt {
    Uuid eval;  // None if there was nothing to do.
    Index job_modify_index = 0;
  };
  struct Output {
    Counters counters;
    Changes changes;
    std::map<Uuid, model::Orders> orders;  // By node. Send them only once `changes` are durable.
  };

  Cluster(State state, std::uint64_t seed);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] bool is_connected(Uuid node) const { return connected_.contains(node); }

  // Requires: `spec` is valid. `check_index` must equal the job's modify index, or 0 if it is new.
  Result<Receipt> register_job(model::Job spec, std::optional<Submission> submission,
                               std::optional<Index> check_index, Instant now);
  Result<Receipt> revert_job(const model::JobKey& key, std::uint64_t version,
                             std::optional<std::uint64_t> check_version, Instant now);
  Receipt stop_job(const model::JobKey& key, model::Urgency urgency, bool purge, Instant now);
  // Stops the allocation, and has its slot filled again.
  Result<Receipt> stop_alloc(Uuid id, model::Urgency urgency, Instant now);
  // Deletes ended allocations, finished evaluations and dead jobs, whatever their age.
  void collect_garbage(Instant now);

  // What registering `spec` would do.
  [[nodiscard]] Plan dry_run(const model::Job& spec) const;
  // Names each task whose grace an eligible node would cut short.
  [[nodiscard]] Strings grace_warnings(const model::Job& spec) const;

  // `reports` cover every allocation that the node has.
  void node_connected(model::Node node, const std::vector<model::Report>& reports, Instant now);
  void node_reported(Uuid node, const std::vector<model::Report>& reports, Instant now);
  // Stops placing work there. Says nothing of the work that it has.
  void node_disconnected(Uuid node);

  [[nodiscard]] bool needs_reconciling() const { return room_freed_ || !dirty_.empty(); }
  // Does a bounded amount of work, highest priority first.
  void reconcile(Instant now);

  [[nodiscard]] Output take_output();

 private:
  // jobs.cpp
  Receipt put_version(const Ref<JobRecord>& old, model::Job spec,
                      std::optional<Submission> submission);
  Receipt open_eval(const JobRecord& job, std::string trigger);
  void prune_versions(Serial job);
  // reconcile.cpp
  void mark(Serial job);
  void mark_blocked(bool only_for_room);
  bool reconcile_job(const JobRecord& job);
  void apply(const Plan& plan, const JobRecord& job, Uuid eval);
  void close_evals(const JobRecord& job, const Plan& plan);
  void order_stop(const Alloc& alloc, model::Cause cause, model::Urgency urgency);
  // nodes.cpp
  void apply_report(Uuid node, const model::Report& report);
  void end(Alloc alloc, model::Outcome outcome);
  void put_and_order(Alloc alloc);
  // collection.cpp
  void collect_job(const Ref<JobRecord>& job);

  State state_;
  Random random_;
  std::set<Uuid> connected_;
  std::set<std::pair<int, Serial>> dirty_;  // Jobs to reconcile, under their negated priority.
  bool room_freed_ = false;
  std::map<Uuid, std::set<Uuid>> to_tell_;  // By node, the allocations whose orders changed.
};

}  // namespace drover::cluster
