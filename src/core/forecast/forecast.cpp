#include "core/forecast/forecast.h"

#include <algorithm>

#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/reports.h"
#include "core/cluster/jobs/rebalance.h"
#include "core/cluster/nodes/drains.h"
#include "core/cluster/nodes/requests.h"
#include "core/cluster/why.h"
#include "model/validate.h"

namespace drover::forecast {
namespace {

using namespace cluster;

// A pause this long counts as a stall, and its reasons are reported.
constexpr Duration kStand = 2min;

State state_of(const Snapshot& snapshot) {
  State state(snapshot.counters, snapshot.records);
  for (Row row = 0; row < state.sites().size(); ++row)
    state.set_connected(state.sites()[row].node().id, !state.sites()[row].record->down_since);
  // Future launches are left out, or the forecast would simulate twenty years of them.
  state.begin_step(snapshot.now);
  for (Ref<JobRecord> job = state.job_after(0); job != nullptr;
       job = state.job_after(job->serial)) {
    if (!state.version(job->version)->spec.periodic) continue;
    JobRecord paused = *job;
    paused.launched_until = snapshot.now + 3 * model::kLongestWait;
    state.put(std::move(paused));
  }
  return state;
}

model::ServerConfig without_collection(model::ServerConfig config) {
  config.job_gc_interval = 3 * model::kLongestWait;
  return config;
}

class Forecaster {
 public:
  Forecaster(const Snapshot& snapshot, const WhatIf& what_if)
      : what_if_(what_if),
        start_(snapshot.now),
        now_(start_),
        cluster_(state_of(snapshot), without_collection(snapshot.config), 1,
                 start_ - snapshot.config.patience()),
        state_(cluster_.state()) {}

  Result<Forecast> run() {
    for (const Uuid node : what_if_.fail) node_disconnected(cluster_, node);
    state_.scan_by_id<Alloc>({}, [&](const Ref<Alloc>& alloc) {
      if (!alloc->ended() && (!alloc->wanted() || !alloc->has_started())) expect_report(*alloc);
      return true;
    });
    for (const Ref<Eval>& eval : state_.evals_with(EvalStatus::kBlocked)) {
      for (const PlacementFailure& failure : eval->failures)
        unplaced_before_[{eval->job, failure.group}] = failure.unplaced;
    }
    for (const Uuid node : what_if_.drain)
      TRY(drain_node(cluster_, node, what_if_.drain_spec, now_));
    for (const model::JobKey& job : what_if_.rebalance) TRY(rebalance_job(cluster_, job, now_));
    if (!what_if_.fail.empty()) failure_at_ = start_ + cluster_.config().patience();

    while (now_ - start_ <= 2 * model::kLongestWait) {
      step();
      Instant next = std::min(cluster_.wake_at(), failure_at_.value_or(Instant::max()));
      if (!reports_.empty()) next = std::min(next, reports_.begin()->first);
      if (reports_.empty() && !failure_at_ && next > now_ + kStand) note_stand();
      now_ = std::max(now_, next);
    }
    for (auto& [key, unplaced] : unplaced_) result_.unplaced.push_back(std::move(unplaced));
    result_.finishes = is_over();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_over() const {
    return std::ranges::all_of(
               what_if_.fail, [&](Uuid node) { return state_.sites().of(node).tenants.empty(); }) &&
           std::ranges::none_of(what_if_.drain,
                                [&](Uuid node) { return state_.node(node)->is_draining(); }) &&
           std::ranges::none_of(what_if_.rebalance, [&](const model::JobKey& job) {
             return std::ranges::any_of(
                 state_.allocs_of(state_.job(job)->serial),
                 [](const Ref<Alloc>& alloc) { return alloc->wanted() && alloc->move_to; });
           });
  }

  void step() {
    if (failure_at_ && *failure_at_ <= now_) {
      for (const Uuid node : what_if_.fail) node_down(cluster_, node, now_);
      failure_at_.reset();
    }
    while (!reports_.empty() && reports_.begin()->first <= now_)
      report_on(reports_.extract(reports_.begin()).mapped());
    cluster_.advance(now_, [&](Duration) {
      return failure_at_ ? std::vector(what_if_.fail.begin(), what_if_.fail.end())
                         : std::vector<Uuid>{};
    });
    const cluster::Output output = cluster_.take_output();
    for (const auto& [serial, change] : output.changes) {
      if (const Ref<Alloc> after = as<Alloc>(change.after)) note(as<Alloc>(change.before), *after);
    }
    for (const auto& [node, orders] : output.orders) {
      for (const model::Assignment& assignment : orders.assignments)
        expect_report(*state_.alloc(assignment.id));
    }
  }

  void expect_report(const Alloc& alloc) {
    if (what_if_.fail.contains(alloc.node) || alloc.unknown_since ||
        awaited_predecessor(cluster_.state(), alloc) != nullptr)
      return;
    reports_.emplace(alloc.wanted() || !alloc.has_started() ? now_ : alloc.stop()->deadline,
                     alloc.id);
  }

  void report_on(Uuid id) {
    const Ref<Alloc> alloc = state_.alloc(id);
    if (alloc->ended() || (alloc->wanted() && alloc->has_started())) return;
    model::Report report{id, alloc->tasks, model::Outcome::kInterrupted};
    if (alloc->wanted()) {
      report = {id, {}, {}};
      for (const model::Task& task : state_.group_of(*alloc).tasks)
        report.tasks.push_back(
            {.name = task.name, .state = model::TaskState::kRunning, .started_at = now_});
    }
    node_reported(cluster_, alloc->node, {report}, now_);
  }

  static bool is_settled(const Alloc& alloc) {
    return alloc.wanted() && alloc.yields == model::Yield::kNone;
  }

  // An allocation is older than its successor, so it is seen first.
  void note(const Ref<Alloc>& before, const Alloc& after) {
    if (before != nullptr && is_settled(*before) && !is_settled(after)) {
      const model::JobKey& job = state_.job(after.slot.job)->key;
      move_in_[after.slot] = result_.moves.size();
      result_.moves.push_back({job, model::alloc_name(job.id, after.slot.group, after.slot.index),
                               after.id,
                               after.yields == model::Yield::kToStandIn ? "disconnect" : "lost",
                               now_ - start_, state_.node(after.node), nullptr});
    }
    const std::size_t* index = lookup(move_in_, after.slot);
    if (index == nullptr) return;
    Forecast::Move& move = result_.moves[*index];
    if (before == nullptr) move.to = state_.node(after.node);
    if (after.id == move.alloc && after.stop() != nullptr) {
      move.cause = name_of(after.stop()->cause);
      move.overrides_budget = after.stop()->overrode_budget;
    }
    result_.duration = now_ - start_;
  }

  void note_stand() {
    for (const Ref<Eval>& eval : state_.evals_with(EvalStatus::kBlocked)) {
      const model::Job& spec = state_.version(state_.job(eval->job)->version)->spec;
      for (PlacementFailure failure : eval->failures) {
        const std::pair key(eval->job, failure.group);
        failure.unplaced -= unplaced_before_[key];
        if (failure.unplaced > 0 && !spec.is_system())
          unplaced_[key] = {spec.key(), failure,
                            spec.find_group(failure.group)->disruption_budget.has_value()};
      }
    }
    const Explainer explainer(cluster_, now_, [](Uuid) { return std::nullopt; });
    const auto note_reasons = [&](const Explanation& why) {
      using enum model::Reason::Code;
      for (const model::Reason& reason : why.reasons) {
        const bool blocks = reason.code == kBudget || reason.code == kUnhealthy ||
                            reason.code == kZoneHeld || reason.code == kTolerating ||
                            reason.code == kAwaitsEnd ||
                            (reason.code == kUnreachable && !reason.until);
        if (blocks && seen_.insert(reason.message).second) result_.blocked.push_back(reason);
      }
    };
    for (const Uuid node : what_if_.fail)
      note_reasons(explanation_of(explainer, *state_.node(node)));
    for (const Uuid node : what_if_.drain)
      note_reasons(explanation_of(explainer, *state_.node(node)));
    for (const model::JobKey& job : what_if_.rebalance)
      note_reasons(explanation_of(explainer, *state_.job(job)));
  }

  const WhatIf& what_if_;
  Instant start_;
  Instant now_;
  Cluster cluster_;
  const State& state_;
  std::optional<Instant> failure_at_;
  std::multimap<Instant, Uuid> reports_;
  std::map<SlotKey, std::size_t> move_in_;
  std::map<std::pair<Serial, std::string>, int> unplaced_before_;
  std::map<std::pair<Serial, std::string>, Forecast::Unplaced> unplaced_;
  std::set<std::string> seen_;
  Forecast result_;
};

}  // namespace

Result<Forecast> predict(const Snapshot& snapshot, const WhatIf& what_if) {
  return Forecaster(snapshot, what_if).run();
}

}  // namespace drover::forecast
