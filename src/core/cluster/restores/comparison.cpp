#include "core/cluster/restores/comparison.h"

#include "core/cluster/keyring/keys.h"

namespace drover::cluster {
namespace {

bool is_outdated(const Restoration& restoration, const Stamps& stamps, const Index* outgoing) {
  return stamps.modify_index < restoration.stamps.create_index &&
         (outgoing == nullptr || *outgoing != stamps.modify_index);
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
  const auto note = [&](const auto& records) {
    for (const auto& record : records)
      summary.sign_in_indexes.push_back(record->stamps.modify_index);
  };
  note(state.roles());
  note(state.auth_methods());
  note(state.binding_rules());
  std::ranges::sort(summary.sign_in_indexes);
  std::ranges::sort(summary.jobs);
  return summary;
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

std::vector<Uuid> eras_of(const State& state) {
  const Ref<Restoration> restoration = state.restoration();
  if (restoration == nullptr) return {};
  std::vector<Uuid> eras = restoration->earlier_eras;
  eras.push_back(restoration->era);
  return eras;
}

// Holds a state that has just come from a snapshot.
Counters counters_after_restore(Counters saved, const Counters& present) {
  saved.index = std::max(saved.index, present.index) + 1;
  saved.last_serial = std::max(saved.last_serial, present.last_serial);
  saved.key_fingerprint = present.key_fingerprint;
  return saved;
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

// Call right after mark_restored(). Carries the catalog over, and notes what the snapshot would
// bring back. `restorer` stays valid if no other management token would be.
void compare_with_outgoing(State& restored, const State& outgoing, const Ref<Token>& restorer) {
  carry_catalog_over(restored, outgoing);
  carry_keys_over(restored, outgoing);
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

// During a hold, whether the record was deleted or changed after the snapshot, and has not changed
// since the restore.
bool would_come_back(const Restoration& restoration, const Token& token) {
  return restoration.outgoing &&
         is_outdated(restoration, token.stamps,
                     lookup(restoration.outgoing->tokens, token.accessor.text()));
}

bool would_come_back(const Restoration& restoration, const Policy& policy) {
  if (!restoration.outgoing) return false;
  const Policy* outgoing = lookup(restoration.outgoing->policies, policy.name);
  return (outgoing == nullptr || outgoing->text != policy.text ||
          outgoing->workload != policy.workload) &&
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

bool would_come_back(const Restoration& restoration, const Stamps& of_sign_in) {
  return restoration.outgoing && is_outdated(restoration, of_sign_in, nullptr) &&
         !std::ranges::binary_search(restoration.outgoing->sign_in_indexes,
                                     of_sign_in.modify_index);
}

}  // namespace drover::cluster
