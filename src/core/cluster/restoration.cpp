// The hold on a state that may be older than what the nodes run.

#include <algorithm>

#include "core/cluster/cluster.h"

namespace drover::cluster {
namespace {

bool is_outdated(const Restoration& restoration, const Stamps& stamps, const Index* outgoing) {
  return stamps.modify_index < restoration.stamps.create_index &&
         (outgoing == nullptr || *outgoing != stamps.modify_index);
}

std::optional<Instant> last_start(const std::vector<model::TaskStatus>& tasks) {
  std::optional<Instant> last;
  for (const model::TaskStatus& task : tasks) last = std::max(last, task.started_at);
  return last;
}

Outgoing summary_of(const State& state) {
  Outgoing summary;
  for (const Ref<Token>& token : state.tokens())
    summary.tokens[token->accessor.text()] = token->stamps.modify_index;
  for (const Ref<Policy>& policy : state.policies()) summary.policies[policy->name] = *policy;
  for (const Ref<Scope>& scope : state.scopes(ScopeKind::kNamespace)) {
    for (const Ref<SealedVariable>& each : state.variables(scope->name, ""))
      summary.variables[each->namespace_ + "/" + each->path] = each->stamps.modify_index;
  }
  state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    if (!state.version(job->version)->spec.stop)
      summary.jobs.push_back(job->key.namespace_ + "/" + job->key.id);
    return true;
  });
  std::ranges::sort(summary.jobs);
  return summary;
}

ReportedAlloc reported_on(const model::Node& node, Uuid id, model::JobKey job, std::string group,
                          std::vector<model::Instance> services) {
  return {0,
          {},
          id,
          node.id,
          node.name,
          node.datacenter,
          std::move(job),
          std::move(group),
          std::move(services)};
}

// Callers go on finding the instances that run, with no gap until the nodes have reported.
void carry_catalog_over(State& restored, const State& outgoing) {
  for (const Ref<ReportedAlloc>& stale : restored.reported_allocs()) restored.erase(stale);
  const auto carry = [&](ReportedAlloc live) {
    live.serial = 0;
    if (const Ref<Alloc> known = restored.alloc(live.id); known == nullptr) {
      restored.put(std::move(live));
    } else if (known->wanted() && known->services != live.services) {
      Alloc alloc = *known;
      alloc.services = std::move(live.services);
      restored.put(std::move(alloc));
    }
  };
  for (const Record& record : restored.records()) {
    const Ref<Alloc> old = as<Alloc>(record);
    const Ref<Alloc> live = old == nullptr ? nullptr : outgoing.alloc(old->id);
    if (old != nullptr && old->is_listed() && (live == nullptr || !live->is_listed()))
      carry({.id = old->id});
  }
  for (const Ref<ReportedAlloc>& live : outgoing.reported_allocs()) carry(*live);
  outgoing.scan_by_age<Alloc>(0, [&](const Ref<Alloc>& live) {
    const model::Node& node = outgoing.node(live->node)->node;
    if (live->is_listed())
      carry(reported_on(node, live->id, outgoing.job(live->slot.job)->key, live->slot.group,
                        live->listed_services()));
    return true;
  });
}

}  // namespace

std::vector<Uuid> eras_of(const State& state) {
  const Ref<Restoration> restoration = state.restoration();
  if (restoration == nullptr) return {};
  std::vector<Uuid> eras = restoration->earlier_eras;
  eras.push_back(restoration->era);
  return eras;
}

void mark_restored(State& state, Restoration restoration, Instant now) {
  std::set<Uuid> eras(restoration.earlier_eras.begin(), restoration.earlier_eras.end());
  for (const Uuid era : eras_of(state)) eras.insert(era);
  restoration.earlier_eras.assign(eras.begin(), eras.end());
  state.begin_step(now);
  if (const Ref<Restoration> earlier = state.restoration()) state.erase(earlier);
  state.put(std::move(restoration));
  // launch-once: what the schedules launched after this state was stored is no longer known.
  for (Ref<JobRecord> job = state.job_after(0); job != nullptr;
       job = state.job_after(job->serial)) {
    if (!state.version(job->version)->spec.periodic || job->launched_until >= now) continue;
    JobRecord settled = *job;
    settled.launched_until = now;
    state.put(std::move(settled));
  }
}

void compare_with_outgoing(State& restored, const State& outgoing, const Ref<Token>& restorer) {
  carry_catalog_over(restored, outgoing);
  Restoration restoration = *restored.restoration();
  // A state that was itself still held has never been in force.
  const Ref<Restoration> earlier = outgoing.restoration();
  const bool was_held = earlier != nullptr && earlier->status == RestoreStatus::kHeld;
  restoration.outgoing = was_held ? earlier->outgoing : summary_of(outgoing);
  const bool keeps_a_manager = std::ranges::any_of(restored.tokens(), [&](const Ref<Token>& token) {
    return token->type == TokenType::kManagement && !token->has_expired(restored.now()) &&
           !would_come_back(restoration, *token);
  });
  restored.put(std::move(restoration));
  if (keeps_a_manager || restorer == nullptr) return;
  if (const Ref<Token> same = restored.token_with_digest(restorer->secret_digest))
    restored.erase(same);
  Token kept = *restorer;
  kept.serial = 0;
  restored.put(std::move(kept));
}

bool would_come_back(const Restoration& restoration, const Token& token) {
  return restoration.outgoing &&
         is_outdated(restoration, token.stamps,
                     lookup(restoration.outgoing->tokens, token.accessor.text()));
}

bool would_come_back(const Restoration& restoration, const Policy& policy) {
  if (!restoration.outgoing) return false;
  const Policy* outgoing = lookup(restoration.outgoing->policies, policy.name);
  return (outgoing == nullptr || outgoing->text != policy.text) &&
         is_outdated(restoration, policy.stamps, nullptr);
}

bool would_come_back(const Restoration& restoration, const SealedVariable& variable) {
  return restoration.outgoing && is_outdated(restoration, variable.stamps,
                                             lookup(restoration.outgoing->variables,
                                                    variable.namespace_ + "/" + variable.path));
}

bool would_come_back(const Restoration& restoration, const JobVersion& job) {
  return restoration.outgoing && !job.spec.stop && is_outdated(restoration, job.stamps, nullptr) &&
         !std::ranges::binary_search(restoration.outgoing->jobs,
                                     job.spec.namespace_ + "/" + job.spec.id);
}

bool Cluster::is_held() const {
  const Ref<Restoration> restoration = state_.restoration();
  return restoration != nullptr && restoration->status == RestoreStatus::kHeld;
}

Uuid Cluster::era() const {
  const Ref<Restoration> restoration = state_.restoration();
  return restoration == nullptr ? Uuid{} : restoration->era;
}

bool Cluster::knows_era(Uuid era) const {
  return !era || std::ranges::count(eras_of(state_), era) > 0;
}

void Cluster::hold(Uuid its_era, Instant now) {
  const Restoration earlier = is_held() ? *state_.restoration() : Restoration{};
  have_all_reported_ = false;
  mark_restored(state_,
                {.era = Uuid::generate(random_),
                 .saved_at = earlier.saved_at,
                 .earlier_eras = {its_era},
                 .outgoing = earlier.outgoing},
                now);
}

// It must be given no work either, so it counts as down.
void Cluster::withhold_node(Uuid node, Instant now) {
  node_down(node, now);
  if (Result<NodeRecord> record = visible_node(node);
      record && record->events.back().message != kNodeIsWithheld)
    put_node(*std::move(record), std::string(kNodeIsWithheld));
}

// keeps-data: work that is newer than the state may have taken its slot's disk over. It is recorded
// as lost, so that its node stops it and keeps the disk, and its replacement finds that.
void Cluster::adopt_disk(Uuid node, const model::Report& report) {
  const Ref<JobRecord> job = state_.job({report.namespace_, report.job});
  const std::optional<Instant> started = last_start(report.tasks);
  const auto index = parse_integer<int>(trim(report.name.substr(report.name.rfind('[') + 1), "]"));
  if (job == nullptr || job->purged || !started || !index || state_.alloc(report.id) != nullptr)
    return;
  const model::Job& spec = state_.version(job->version)->spec;
  const model::Group* group = spec.find_group(report.group);
  if (group == nullptr || !group->ephemeral_disk.is_handed_on()) return;
  const SlotKey slot{job->serial, report.group, *index, spec.is_system() ? node : Uuid{}};
  const Refs<Alloc> older = state_.allocs_in(slot);
  if (std::ranges::any_of(older, [&](const Ref<Alloc>& other) {
        return other->wanted() || last_start(other->tasks) > started;
      }))
    return;
  state_.put(Alloc{.id = report.id,
                   .slot = slot,
                   .version = job->version,
                   .priority = spec.priority,
                   .node = node,
                   .phase = model::Ended{.mishap = model::Mishap::kRestored},
                   .tasks = report.tasks,
                   .previous = older.empty() ? Uuid{} : older.back()->id});
}

void Cluster::end_hold(RestoreStatus status,
                       const std::vector<std::shared_ptr<const NodeHello>>& nodes, Instant now) {
  Restoration restoration = *state_.restoration();
  restoration.status = status;
  restoration.outgoing.reset();
  state_.begin_step(now);
  state_.put(std::move(restoration));
  for (const Ref<ReportedAlloc>& alloc : state_.reported_allocs()) state_.erase(alloc);
  for (const auto& each : nodes) {
    if (state_.node(each->node.id) == nullptr) continue;
    for (const model::Report& report : each->reports) adopt_disk(each->node.id, report);
  }
  clock_was_set(now);
}

bool Cluster::must_wait(Uuid its_era, const std::vector<model::Report>& reports) const {
  if (is_held()) return true;
  const Ref<Restoration> restoration = state_.restoration();
  if (restoration == nullptr || its_era == restoration->era ||
      restoration->status == RestoreStatus::kConfirmed)
    return false;
  return std::ranges::any_of(reports, [&](const model::Report& report) {
    return report.goes_on() && state_.alloc(report.id) == nullptr;
  });
}

// During a hold it stays in the catalog. Only a Hello says whose it is.
void Cluster::note_unknown(Uuid node, const model::Report& report) {
  tell(node, report.id, Word::kForget);
  if (!is_held()) return;
  const Ref<ReportedAlloc> known = state_.reported_alloc(report.id);
  if (known != nullptr && known->node != node) return;
  if (known != nullptr && report.outcome) state_.erase(known);
  if (report.outcome ||
      (known == nullptr ? report.job.empty() : known->services == report.services))
    return;
  ReportedAlloc alloc = known != nullptr
                            ? *known
                            : reported_on(state_.node(node)->node, report.id,
                                          {report.namespace_, report.job}, report.group, {});
  alloc.services = report.services;
  state_.put(std::move(alloc));
}

void Cluster::forget_unknown(Uuid node, const std::set<Uuid>& except) {
  for (const Ref<ReportedAlloc>& alloc : state_.reported_allocs(node)) {
    if (!except.contains(alloc->id)) state_.erase(alloc);
  }
}

}  // namespace drover::cluster
