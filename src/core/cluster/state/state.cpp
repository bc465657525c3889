#include "core/cluster/state/state.h"

#include <algorithm>
#include <array>
#include <boost/multi_index/composite_key.hpp>
#include <boost/multi_index/global_fun.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "base/check.h"
#include "core/cluster/state/alloc_table.h"

namespace drover::cluster {
namespace {

// Boost's own `key` cannot read through a pointer to const.
template <auto Member>
struct By;
template <class T, class Value, Value T::* Member>
struct By<Member> {
  using Owner = T;
  using result_type = Value;
  const Value& operator()(const T& record) const { return record.*Member; }
  const Value& operator()(const Ref<T>& record) const { return (*record).*Member; }
};

template <auto First, auto... Rest>
using ByAll = boost::multi_index::composite_key<typename By<First>::Owner, By<First>, By<Rest>...>;

// A table's first key identifies a record. The others end in the serial, to make them unique.
template <class T, class... Keys>
using Indexed = boost::multi_index_container<
    Ref<T>, boost::multi_index::indexed_by<boost::multi_index::ordered_unique<Keys>...>>;

Uuid id_of(const NodeRecord& record) { return record.node.id; }

template <class Rows, class Key>
Rows::value_type find(const Rows& rows, const Key& wanted) {
  const auto found = rows.find(wanted);
  return found == rows.end() ? nullptr : *found;
}

template <class Rows, class... Prefix>
std::vector<typename Rows::value_type> with_prefix(const Rows& rows, const Prefix&... prefix) {
  const auto [first, last] = rows.equal_range(std::tie(prefix...));
  return {first, last};
}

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

}  // namespace

struct State::Tables {
  struct PerJob {
    Ref<JobRecord> record;
    Tallies tallies;
    Index last_change = 0;
  };

  Indexed<JobRecord, By<&JobRecord::serial>, ByAll<&JobRecord::key, &JobRecord::serial>,
          ByAll<&JobRecord::is_system, &JobRecord::serial>,
          ByAll<&JobRecord::set, &JobRecord::serial>>
      jobs;
  Indexed<SetRecord, By<&SetRecord::serial>, By<&SetRecord::id>,
          ByAll<&SetRecord::key, &SetRecord::serial>>
      sets;
  Counts exclusive_keys;
  Indexed<JobVersion, By<&JobVersion::serial>, ByAll<&JobVersion::job, &JobVersion::serial>>
      versions;
  Indexed<Slot, By<&Slot::key>> slots;
  Indexed<Eval, By<&Eval::id>, ByAll<&Eval::job, &Eval::serial>,
          ByAll<&Eval::status, &Eval::job, &Eval::serial>, By<&Eval::serial>>
      evals;
  AllocTable allocs;
  Indexed<NodeRecord, boost::multi_index::global_fun<const NodeRecord&, Uuid, &id_of>> nodes;
  Indexed<Scope, ByAll<&Scope::kind, &Scope::name>> scopes;
  Indexed<Settings, By<&Settings::serial>> settings;
  Indexed<Zone, By<&Zone::name>> brakes;
  Indexed<Deployment, By<&Deployment::id>, ByAll<&Deployment::job, &Deployment::serial>,
          By<&Deployment::serial>>
      deployments;
  Indexed<SealedVariable, ByAll<&SealedVariable::namespace_, &SealedVariable::path>> variables;
  Indexed<Policy, By<&Policy::name>> policies;
  Indexed<Token, By<&Token::accessor>, By<&Token::secret_digest>> tokens;
  Indexed<Restoration, By<&Restoration::serial>> restorations;
  Indexed<ReportedAlloc, By<&ReportedAlloc::id>, ByAll<&ReportedAlloc::node, &ReportedAlloc::id>>
      reported_allocs;
  Indexed<SharedGroups, By<&SharedGroups::serial>> shared_groups;
  std::unordered_map<const void*, Serial> shared_groups_by_identity;
  std::unordered_map<Serial, int> users_of_shared_groups;
  // By parent and idempotency token, the job of each version.
  std::map<std::pair<model::JobKey, std::string>, std::map<Serial, Serial>> dispatches;
  Providers providers;
  std::unordered_map<Serial, PerJob> per_job;
  boost::unordered_flat_map<Serial, Ref<JobVersion>> version_by_serial;
  boost::unordered_flat_map<Serial, int> allocs_by_version;
  Zones zones;
  Sites sites;
  std::array<Index, static_cast<std::size_t>(Table::kSettings) + 1> last_changes{};

  auto& rows_for(const JobRecord&) { return jobs; }
  auto& rows_for(const SetRecord&) { return sets; }
  auto& rows_for(const JobVersion&) { return versions; }
  auto& rows_for(const Slot&) { return slots; }
  auto& rows_for(const Eval&) { return evals; }
  auto& rows_for(const NodeRecord&) { return nodes; }
  auto& rows_for(const Zone&) { return brakes; }
  auto& rows_for(const Scope&) { return scopes; }
  auto& rows_for(const Settings&) { return settings; }
  auto& rows_for(const Deployment&) { return deployments; }
  auto& rows_for(const SealedVariable&) { return variables; }
  auto& rows_for(const Policy&) { return policies; }
  auto& rows_for(const Token&) { return tokens; }
  auto& rows_for(const Restoration&) { return restorations; }
  auto& rows_for(const ReportedAlloc&) { return reported_allocs; }
  auto& rows_for(const SharedGroups&) { return shared_groups; }

  // Adds a record to the derived indexes (`sign` 1), or takes it out of them (-1).
  void account(const JobRecord& job, int, Index index) { touch(Table::kJobs, job.serial, index); }
  void account(const JobVersion& version, int sign, Index index) {
    touch(Table::kJobs, version.job, index);
    if (version.shared_groups != 0) users_of_shared_groups[version.shared_groups] += sign;
    const model::Job& spec = version.spec;
    if (spec.dispatch_idempotency_token.empty()) return;
    const std::pair key(model::JobKey{spec.namespace_, spec.parent_id},
                        spec.dispatch_idempotency_token);
    if (sign > 0) dispatches[key][version.serial] = version.job;
    if (sign < 0) dispatches[key].erase(version.serial);
    if (dispatches[key].empty()) dispatches.erase(key);
  }
  void account(const SharedGroups& shared, int sign, Index) {
    shared_groups_by_identity[shared.groups.identity()] = shared.serial;
    if (sign > 0) return;
    shared_groups_by_identity.erase(shared.groups.identity());
    users_of_shared_groups.erase(shared.serial);
  }
  void account(const ReportedAlloc& alloc, int sign, Index index) {
    last_change(Table::kServices) = index;
    list(alloc.id, alloc.services, sign);
  }
  void account(const Eval& eval, int, Index index) { touch(Table::kEvals, eval.job, index); }
  void account(const NodeRecord& record, int sign, Index index) {
    last_change(Table::kNodes) = index;
    zones.count(record, sign);
  }
  void account(const Zone&, int, Index index) { last_change(Table::kNodes) = index; }
  void account(const Scope&, int, Index index) { last_change(Table::kScopes) = index; }
  void account(const Settings&, int, Index index) { last_change(Table::kSettings) = index; }
  void account(const SealedVariable&, int, Index index) { last_change(Table::kVariables) = index; }
  void account(const Policy&, int, Index index) { last_change(Table::kAccess) = index; }
  void account(const Token&, int, Index index) { last_change(Table::kAccess) = index; }
  void account(const Restoration&, int, Index index) { last_change(Table::kSettings) = index; }
  void account(const Deployment& deployment, int, Index index) {
    touch(Table::kDeployments, deployment.job, index);
  }

  void account(const SetRecord& set, int sign, Index index) {
    last_change(Table::kSets) = index;
    for (const model::ReplicatedJob& kind : set.spec->replicated_jobs) {
      if (kind.exclusive_key.empty() || !set.goes_on()) continue;
      exclusive_keys[kind.exclusive_key] += sign;
      if (exclusive_keys[kind.exclusive_key] == 0) exclusive_keys.erase(kind.exclusive_key);
    }
  }

  void account(const Slot& slot, int sign, Index index) {
    Tally& tally = touch(Table::kJobs, slot.key.job, index).tallies[slot.key.group];
    if (slot.key.is_spare) return;
    if (slot.standing == Standing::kSucceeded) tally.slots_succeeded += sign;
    if (slot.standing == Standing::kFailed) tally.slots_failed += sign;
  }

  void account(const Alloc& alloc, int sign, Index index) {
    Tally& tally = touch(Table::kAllocs, alloc.slot.job, index).tallies[alloc.slot.group];
    counter_for(tally, alloc.client_status()) += sign;
    int& of_version = allocs_by_version[alloc.version];
    of_version += sign;
    if (of_version == 0) allocs_by_version.erase(alloc.version);
    if (alloc.wanted() && alloc.yields == model::Yield::kNone && !alloc.slot.is_spare)
      tally.wanted += sign;
    if (alloc.is_ready()) tally.ready += sign;
    if (!alloc.ended()) tally.crashes += sign * alloc.crashes();
    if (!alloc.ended()) (sites.at(alloc.node).*(sign > 0 ? &Site::add : &Site::remove))(alloc);
    if (alloc.is_listed()) list(alloc.id, alloc.services, sign);
  }

  void list(Uuid alloc, const std::vector<model::Instance>& services, int sign) {
    for (const model::Instance& instance : services) {
      std::set<Uuid>& ids = providers[instance.name];
      if (sign > 0) ids.insert(alloc);
      if (sign < 0) ids.erase(alloc);
      if (ids.empty()) providers.erase(instance.name);
    }
  }

  // For a record that has been read from a store.
  void take_in(const Record& record, Index index) {
    const auto* version = std::get_if<Ref<JobVersion>>(&record);
    if (version == nullptr || !(*version)->spec.task_groups.empty() ||
        (*version)->shared_groups == 0) {
      std::visit([&](const auto& held) { swap_in(held, true, index); }, record);
      return;
    }
    JobVersion whole = **version;
    whole.spec.task_groups = find(shared_groups, whole.shared_groups)->groups;
    swap_in(std::make_shared<const JobVersion>(std::move(whole)), true, index);
  }

  void note_listing(const Alloc* before, const Alloc* after, Index index) {
    const auto listed = [](const Alloc* alloc) {
      return alloc == nullptr ? std::vector<model::Instance>{} : alloc->listed_services();
    };
    if (listed(before) != listed(after)) last_change(Table::kServices) = index;
  }

  Index& last_change(Table table) { return last_changes.at(static_cast<std::size_t>(table)); }

  // The list of jobs shows what is derived from all their records, so it changes with any of them.
  PerJob& touch(Table table, Serial job, Index index) {
    PerJob& entry = per_job[job];
    last_change(table) = last_change(Table::kJobs) = entry.last_change = index;
    return entry;
  }

  // Takes out and returns the record that has this one's identity, and puts this one in if `keep`.
  template <class T>
  Ref<T> exchange(const Ref<T>& record, bool keep) {
    auto& rows = rows_for(*record);
    const auto place = rows.find(rows.key_extractor()(record));
    Ref<T> old = place == rows.end() ? nullptr : *place;
    if (keep) CHECK(old == nullptr ? rows.insert(record).second : rows.replace(place, record));
    if (!keep && old != nullptr) rows.erase(place);
    return old;
  }
  Ref<Alloc> exchange(const Ref<Alloc>& alloc, bool keep) {
    return keep ? allocs.put(alloc) : allocs.erase(*alloc);
  }

  // The same, with all that follows from it.
  template <class T>
  Ref<T> swap_in(const Ref<T>& record, bool keep, Index index) {
    Ref<T> old = exchange(record, keep);
    CHECK(keep || old != nullptr);
    if (old != nullptr) account(*old, -1, index);
    if (keep) account(*record, 1, index);
    if constexpr (std::is_same_v<T, Alloc>)
      note_listing(old.get(), keep ? record.get() : nullptr, index);
    if constexpr (std::is_same_v<T, NodeRecord>)
      keep ? sites.put(record) : sites.erase(record->node.id);
    if constexpr (std::is_same_v<T, JobVersion>) {
      version_by_serial[record->serial] = record;
      if (!keep) version_by_serial.erase(record->serial);
    }
    if constexpr (std::is_same_v<T, JobRecord>) {
      per_job[record->serial].record = record;
      if (!keep) per_job.erase(record->serial);
    }
    return old;
  }
};

State::State(const Counters& counters, const std::vector<Record>& records)
    : tables_(std::make_unique<Tables>()), counters_(counters) {
  tables_->last_changes.fill(counters.index);
  // Oldest first, as they came: nodes are then ranked alike wherever the records are from.
  std::vector<std::pair<Serial, const Record*>> by_age;
  by_age.reserve(records.size());
  for (const Record& record : records) by_age.emplace_back(serial_of(record), &record);
  std::ranges::sort(by_age);
  for (const auto& [serial, record] : by_age) tables_->take_in(*record, counters.index);
}

State::State(State&&) noexcept = default;
State& State::operator=(State&&) noexcept = default;
State::~State() = default;

void State::begin_step(Instant now) {
  now_ = now;
  step_has_index_ = false;
}

void State::advance_index() {
  if (!std::exchange(step_has_index_, true)) ++counters_.index;
}

void State::stamp(Serial& serial, Stamps& stamps) {
  advance_index();
  if (serial == 0) serial = reserve_serial();
  if (stamps.create_index == 0) stamps = {.create_index = counters_.index, .create_time = now_};
  stamps.modify_index = counters_.index;
  stamps.modify_time = now_;
}

void State::replace(const Record& record, bool keep) {
  std::visit(
      [&](const auto& held) {
        auto old = tables_->swap_in(held, keep, counters_.index);
        const auto [change, is_first] = changes_.try_emplace(held->serial);
        if (is_first && old != nullptr) change->second.before = std::move(old);
        change->second.after = keep ? std::optional(record) : std::nullopt;
      },
      record);
}

void State::erase(const Record& record) {
  advance_index();
  replace(record, false);
}

// A record is newer than all that it refers to, and may take the name of one that has gone.
void State::replay(const Counters& counters, const Changes& changes) {
  counters_ = counters;
  for (const auto& [serial, change] : std::views::reverse(changes)) {
    if (!change.before || change.after) continue;
    std::visit([&](const auto& held) { tables_->swap_in(held, false, counters.index); },
               *change.before);
  }
  for (const auto& [serial, change] : changes) {
    if (change.after) tables_->take_in(*change.after, counters.index);
  }
}

void State::set_connected(Uuid node, bool connected) {
  tables_->sites.at(node).connected = connected;
}

Changes State::take_changes() { return std::exchange(changes_, {}); }

Index State::last_change(Table table) const { return tables_->last_change(table); }

Index State::last_change(const model::JobKey& key) const {
  const Refs<JobRecord> all = incarnations(key);
  Index last = all.empty() ? last_change(Table::kJobs) : 0;
  for (const auto& each : all) last = std::max(last, tables_->per_job.at(each->serial).last_change);
  return last;
}

Ref<JobRecord> State::job(Serial serial) const {
  const Tables::PerJob* entry = lookup(tables_->per_job, serial);
  return entry == nullptr ? nullptr : entry->record;
}

Ref<JobRecord> State::job(const model::JobKey& key) const {
  const Refs<JobRecord> all = incarnations(key);
  return all.empty() || all.back()->purged ? nullptr : all.back();
}

Refs<JobRecord> State::incarnations(const model::JobKey& key) const {
  return with_prefix(tables_->jobs.get<1>(), key);
}

void State::scan_jobs(const model::JobKey& from, const Visitor<JobRecord>& visit,
                      Direction direction) const {
  scan(tables_->jobs.get<1>(), std::tie(from), visit, direction);
}

Ref<JobRecord> State::job_after(Serial serial) const {
  const auto next = tables_->jobs.upper_bound(serial);
  return next == tables_->jobs.end() ? nullptr : *next;
}

Refs<JobRecord> State::system_jobs() const { return with_prefix(tables_->jobs.get<2>(), true); }

Ref<SetRecord> State::set(Serial serial) const { return find(tables_->sets, serial); }

Ref<SetRecord> State::set(Uuid id) const { return find(tables_->sets.get<1>(), id); }

Ref<SetRecord> State::set(const model::JobKey& key) const {
  const Refs<SetRecord> all = sets_named(key);
  return all.empty() || all.back()->deleted_at ? nullptr : all.back();
}

Refs<SetRecord> State::sets_named(const model::JobKey& key) const {
  return with_prefix(tables_->sets.get<2>(), key);
}

Refs<SetRecord> State::sets() const {
  return {tables_->sets.get<2>().begin(), tables_->sets.get<2>().end()};
}

Refs<JobRecord> State::jobs_in(Serial set) const {
  return with_prefix(tables_->jobs.get<3>(), set);
}

const Counts& State::exclusive_keys() const { return tables_->exclusive_keys; }

Ref<JobVersion> State::version(Serial serial) const {
  const Ref<JobVersion>* found = lookup(tables_->version_by_serial, serial);
  return found == nullptr ? nullptr : *found;
}

Refs<JobVersion> State::versions_of(Serial job, std::size_t most) const {
  auto [first, last] = tables_->versions.get<1>().equal_range(std::tie(job));
  Refs<JobVersion> versions;
  while (last != first && versions.size() < most) versions.push_back(*--last);
  return versions;
}

bool State::has_allocs(const JobVersion& version) const {
  return tables_->allocs_by_version.contains(version.serial);
}

Ref<SharedGroups> State::shared_groups(const SharedList<model::Group>& groups) const {
  const Serial* serial = lookup(tables_->shared_groups_by_identity, groups.identity());
  return serial == nullptr ? nullptr : find(tables_->shared_groups, *serial);
}

bool State::is_in_use(const SharedGroups& shared) const {
  const int* users = lookup(tables_->users_of_shared_groups, shared.serial);
  return users != nullptr && *users > 0;
}

Ref<JobRecord> State::dispatched_with(const model::JobKey& parent, const std::string& token) const {
  const auto* versions = lookup(tables_->dispatches, std::pair(parent, token));
  Ref<JobRecord> child = versions == nullptr ? nullptr : job(versions->rbegin()->second);
  return child == nullptr || child->purged ? nullptr : child;
}

const model::Group& State::group_of(const Alloc& alloc) const {
  return *version(alloc.version)->spec.find_group(alloc.slot.group);
}

Ref<Slot> State::slot(const SlotKey& key) const { return find(tables_->slots, key); }

Refs<Slot> State::slots_of(Serial job) const {
  return {tables_->slots.lower_bound(SlotKey{.job = job}),
          tables_->slots.lower_bound(SlotKey{.job = job + 1})};
}

const Tallies& State::tallies(Serial job) const { return tables_->per_job.at(job).tallies; }

Ref<Eval> State::eval(Uuid id) const { return find(tables_->evals, id); }

Refs<Eval> State::evals_of(Serial job) const { return with_prefix(tables_->evals.get<1>(), job); }

Refs<Eval> State::evals_with(EvalStatus status, std::optional<Serial> job) const {
  const auto& by_status = tables_->evals.get<2>();
  return job ? with_prefix(by_status, status, *job) : with_prefix(by_status, status);
}

Ref<Alloc> State::alloc(Uuid id) const { return tables_->allocs.find(id); }
Refs<Alloc> State::allocs_of(Serial job) const { return tables_->allocs.of_job(job); }
Refs<Alloc> State::allocs_in(const SlotKey& slot) const { return tables_->allocs.in_slot(slot); }
Refs<Alloc> State::allocs_on(Uuid node) const { return tables_->allocs.on_node(node); }

const State::Providers& State::providers() const { return tables_->providers; }

Ref<Deployment> State::deployment(Uuid id) const { return find(tables_->deployments, id); }

Ref<Deployment> State::last_deployment(Serial job) const {
  const auto [first, last] = tables_->deployments.get<1>().equal_range(std::tie(job));
  return first == last ? nullptr : *std::prev(last);
}

Ref<Deployment> State::deployment_of(Serial job) const {
  Ref<Deployment> latest = last_deployment(job);
  return latest != nullptr && latest->version == this->job(job)->version ? latest : nullptr;
}

Refs<Deployment> State::deployments_of(Serial job) const {
  return with_prefix(tables_->deployments.get<1>(), job);
}

template <class T>
void State::scan_by_id(Uuid from, const Visitor<T>& visit, Direction direction) const {
  if constexpr (std::is_same_v<T, Alloc>) {
    tables_->allocs.scan_by_id(from, visit, direction);
  } else {
    scan(tables_->rows_for(T{}), from, visit, direction);
  }
}

template <class T>
void State::scan_by_age(Serial from, const Visitor<T>& visit, Direction direction) const {
  if constexpr (std::is_same_v<T, Alloc>) {
    tables_->allocs.scan_by_age(from, visit, direction);
  } else {
    constexpr int kLastIndex = std::is_same_v<T, Eval> ? 3 : 2;
    scan(tables_->rows_for(T{}).template get<kLastIndex>(), from, visit, direction);
  }
}

template void State::scan_by_id(Uuid, const Visitor<Eval>&, Direction) const;
template void State::scan_by_id(Uuid, const Visitor<Alloc>&, Direction) const;
template void State::scan_by_id(Uuid, const Visitor<Deployment>&, Direction) const;
template void State::scan_by_age(Serial, const Visitor<Eval>&, Direction) const;
template void State::scan_by_age(Serial, const Visitor<Alloc>&, Direction) const;
template void State::scan_by_age(Serial, const Visitor<Deployment>&, Direction) const;

Ref<SealedVariable> State::variable(const std::string& namespace_name,
                                    const std::string& path) const {
  return find(tables_->variables, std::tie(namespace_name, path));
}

Refs<SealedVariable> State::variables(const std::string& namespace_name,
                                      const std::string& prefix) const {
  Refs<SealedVariable> found;
  scan(tables_->variables, std::tie(namespace_name, prefix), [&](const Ref<SealedVariable>& each) {
    const bool matches = each->namespace_ == namespace_name && each->path.starts_with(prefix);
    if (matches) found.push_back(each);
    return matches;
  });
  return found;
}

Ref<NodeRecord> State::node(Uuid id) const {
  const std::optional<Row> row = sites().find(id);
  return row ? sites()[*row].record : nullptr;
}

void State::scan_nodes(Uuid from, const Visitor<NodeRecord>& visit) const {
  scan(tables_->nodes, from, visit);
}

const Sites& State::sites() const { return tables_->sites; }
const Zones& State::zones() const { return tables_->zones; }
Ref<Zone> State::brake(const std::string& zone) const { return find(tables_->brakes, zone); }
Refs<Zone> State::brakes() const { return {tables_->brakes.begin(), tables_->brakes.end()}; }

Ref<Scope> State::scope(ScopeKind kind, const std::string& name) const {
  return find(tables_->scopes, std::tie(kind, name));
}

Refs<Scope> State::scopes(ScopeKind kind) const { return with_prefix(tables_->scopes, kind); }

Ref<Policy> State::policy(const std::string& name) const { return find(tables_->policies, name); }

Refs<Policy> State::policies() const {
  return {tables_->policies.begin(), tables_->policies.end()};
}

Ref<Token> State::token(Uuid accessor) const { return find(tables_->tokens, accessor); }

Ref<Token> State::token_with_digest(const std::string& secret_digest) const {
  return find(tables_->tokens.get<1>(), secret_digest);
}

Refs<Token> State::tokens() const { return {tables_->tokens.begin(), tables_->tokens.end()}; }

std::vector<Record> State::records() const {
  std::vector<Record> all;
  const auto add = [&](const auto&... tables) {
    all.reserve(tables_->allocs.size() + (tables.size() + ...));
    (std::copy(tables.begin(), tables.end(), std::back_inserter(all)), ...);
  };
  const Tables& t = *tables_;
  add(t.nodes, t.jobs, t.versions, t.slots, t.evals, t.scopes, t.settings, t.brakes, t.deployments,
      t.variables, t.sets, t.policies, t.tokens, t.restorations, t.shared_groups,
      t.reported_allocs);
  t.allocs.for_each([&](const Ref<Alloc>& alloc) { all.emplace_back(alloc); });
  return all;
}

Ref<Restoration> State::restoration() const {
  return tables_->restorations.empty() ? nullptr : *tables_->restorations.begin();
}

Ref<ReportedAlloc> State::reported_alloc(Uuid id) const {
  return find(tables_->reported_allocs, id);
}

Refs<ReportedAlloc> State::reported_allocs(std::optional<Uuid> node) const {
  const auto& rows = tables_->reported_allocs;
  return node ? with_prefix(rows.get<1>(), *node) : Refs<ReportedAlloc>(rows.begin(), rows.end());
}

Ref<Settings> State::settings() const {
  return tables_->settings.empty() ? nullptr : *tables_->settings.begin();
}

}  // namespace drover::cluster
