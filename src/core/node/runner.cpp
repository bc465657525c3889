#include "core/node/runner.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/overloaded.h"
#include "base/probe.h"
#include "formats/job_changes.h"

namespace drover::node {
namespace {

// With no edition, a template is rendered again when its agent starts.
Alloc without_secrets(Alloc alloc) {
  for (Task& task : alloc.tasks) {
    for (Rendering& rendering : task.renderings) {
      const auto is_secret = [&](const model::Query& query) {
        return query.has_data() || std::ranges::count(rendering.secret_queries, query) > 0;
      };
      if (std::erase_if(rendering.queries, is_secret) > 0) rendering.edition.reset();
    }
  }
  return alloc;
}

const model::Spec* find_spec(const model::Orders& orders, Uuid id) {
  const auto found = std::ranges::find(orders.specs, id, &model::Spec::id);
  return found == orders.specs.end() ? nullptr : &*found;
}

}  // namespace

Runner::Runner(Config config, std::vector<Record> records, std::uint64_t seed, Now now)
    : config_(std::move(config)),
      random_(seed),
      now_(now),
      keeper_(config_.credentials, {last_serial_, last_edition_}, ~seed) {
  for (Record& record : records) {
    last_serial_ =
        std::max(last_serial_, std::visit([](const auto& r) { return r.serial; }, record));
    match(
        record,
        [&](StoredSpec& stored) { specs_[stored.spec.id] = {stored.serial, stored.spec.job}; },
        [&](Alloc& alloc) { allocs_[alloc.assignment.id] = std::move(alloc); },
        [&](Membership& membership) { membership_ = std::move(membership); },
        [&](const SealedCredentials& stored) { keeper_.load(stored, now); });
  }
  if (membership_.termination && membership_.termination->boot != config_.boot)
    membership_.termination.reset();
  describe_node();
  for (auto& [id, alloc] : allocs_) {
    ++specs_.at(alloc.assignment.spec).users;
    lifecycle_of(alloc, now).recover();  // Nothing advances before the fate of each run is known.
    if (alloc.outcome) continue;
    fit_monitor(alloc);
    index_queries(alloc);
    follow_credentials(alloc, now);
    unended_[alloc.serial] = id;
    deadlines_[id] = now.steady;
  }
  has_newcomers_ = true;
}

const model::Job& Runner::job_of(const Alloc& alloc) const {
  return *specs_.at(alloc.assignment.spec).job;
}

const model::Group& Runner::group_of(const Alloc& alloc) const {
  return *job_of(alloc).find_group(alloc.assignment.group);
}

const model::Task* Runner::task_of(RunId id) const {
  const Alloc* alloc = find(id.alloc);
  if (alloc == nullptr) return nullptr;
  for (const Task& task : alloc->tasks) {
    if (task.live() != nullptr && task.live()->run == id.run)
      return group_of(*alloc).find_task(task.status.name);
  }
  return nullptr;
}

Status Runner::check(const model::Orders& orders) const {
  for (const model::Assignment& assignment : orders.assignments) {
    const model::Spec* spec = find_spec(orders, assignment.spec);
    const model::Group* group =
        spec == nullptr || spec->job == nullptr ? nullptr : spec->job->find_group(assignment.group);
    const Alloc* known = find(assignment.id);
    if (group == nullptr || model::cores_of(*group) != std::ssize(assignment.allotment.cores) ||
        (known != nullptr && known->assignment.spec != assignment.spec &&
         !formats::same_work(job_of(*known), *spec->job, known->assignment.group))) {
      return invalid("the order for allocation {} does not match its job", assignment.id.text());
    }
  }
  return {};
}

Status Runner::obey(const model::Orders& orders, Now now) {
  TRY(check(orders));
  learn(orders.answers, now);
  if (orders.is_only_answers) return {};
  if (orders.cluster_network || !orders.peers.empty())
    output_.effects.emplace_back(FollowPeers{orders.cluster_network, orders.peers});
  for (const Uuid id : orders.abandon) give_up(id, model::Urgency::kGraceful, false, now);
  for (const Uuid id : orders.hurry) give_up(id, model::Urgency::kNow, false, now);
  for (const Uuid id : orders.forget) give_up(id, model::Urgency::kGraceful, true, now);
  for (const Uuid id : orders.recorded) note_recorded(id);
  for (const Uuid id : orders.kept) keep_disk(id);
  membership_.orders_version.index = orders.index;
  if (std::ranges::any_of(orders.assignments, [&](const auto& each) { return !find(each.id); }))
    store_membership();
  for (const model::Assignment& assignment : orders.assignments) assign(assignment, orders, now);
  if (!orders.assignments.empty()) collect_excess();
  follow_countdown(now);
  release_starts(now);
  admit_newcomers(now);
  return {};
}

// A server repeats this order in answer to each report. So a repeat must change nothing, or the
// report of that change would bring another repeat.
void Runner::give_up(Uuid id, model::Urgency urgency, bool forget, Now now) {
  Alloc* alloc = lookup(allocs_, id);
  if (alloc == nullptr ||
      (alloc->ending && alloc->ending->urgency >= urgency && (alloc->forgotten || !forget)))
    return;
  alloc->forgotten = alloc->forgotten || forget;
  step(id, now, [&](Lifecycle& life) { life.stop(urgency); });
}

void Runner::release_starts(Now now) {
  if (!std::exchange(held_until_, std::nullopt)) return;
  for (const auto& [serial, id] : std::map(unended_)) step(id, now, [](Lifecycle&) {});
}

void Runner::assign(const model::Assignment& assignment, const model::Orders& orders, Now now) {
  const auto [entry, is_new] = allocs_.try_emplace(assignment.id);
  Alloc& alloc = entry->second;
  if (!is_new && alloc.assignment == assignment) return;
  use_spec(assignment.spec, orders);
  if (is_new) {
    alloc.serial = ++last_serial_;
    unended_[alloc.serial] = assignment.id;
    has_newcomers_ = true;
  } else {
    release_spec(alloc.assignment.spec);
  }
  alloc.assignment = assignment;
  step(assignment.id, now, [&](Lifecycle& life) {
    if (alloc.tasks.empty()) life.receive();
    if (assignment.stop) life.stop(*assignment.stop, assignment.within);
  });
}

void Runner::use_spec(Uuid spec, const model::Orders& orders) {
  KnownSpec& known = specs_[spec];
  if (known.users++ > 0) return;
  const model::Spec& given = *find_spec(orders, spec);
  known.serial = ++last_serial_;
  known.job = given.job;
  output_.changes[known.serial] = StoredSpec{known.serial, given};
}

void Runner::release_spec(Uuid spec) {
  KnownSpec& known = specs_.at(spec);
  CHECK(known.users > 0);
  if (--known.users > 0) return;
  output_.changes[known.serial] = std::nullopt;
  specs_.erase(spec);
}

// Starts are not held for an ending allocation on a terminating machine, since no server's orders
// would come in time for its poststop tasks.
bool Runner::holds_starts_of(const Alloc& alloc) const {
  return pauses(alloc) || (held_until_ && (!alloc.ending || binding_countdown() == nullptr));
}

Lifecycle::Context Runner::context_for(const Alloc& alloc, Now now, Random& random,
                                       std::vector<Effect>& effects) const {
  return {specs_.at(alloc.assignment.spec).job,
          node_,
          holds_starts_of(alloc),
          now,
          random,
          effects,
          membership_.alone_since,
          answers_,
          config_.boot,
          keeper_};
}

Lifecycle Runner::lifecycle_of(Alloc& alloc, Now now) {
  return {alloc, context_for(alloc, now, random_, output_.effects)};
}

void Runner::step(Uuid id, Now now, const std::function<void(Lifecycle&)>& event) {
  now_ = now;
  Alloc& alloc = allocs_.at(id);
  const bool was_held = holds_starts_of(alloc);
  Lifecycle life = lifecycle_of(alloc, now);
  event(life);
  life.advance();
  // An ending that has just begun may have lifted the hold.
  if (was_held && !holds_starts_of(alloc)) lifecycle_of(alloc, now).advance();

  follow_tasks(alloc);
  index_queries(alloc);
  follow_credentials(alloc, now);
  changed_.insert(id);
  deadlines_.erase(id);
  if (const std::optional<Instant> deadline = life.next_deadline()) deadlines_[id] = *deadline;
  if (binding_countdown() != nullptr) countdown_due_ = now.steady;
  if (!alloc.outcome) return;
  unended_.erase(alloc.serial);
  obstacles_.erase(id);
  if (alloc.forgotten) remove(id);
}

void Runner::handle(RunId id, const RunEvent& event, Now now) {
  if (!knows(id)) return;
  step(id.alloc, now, [&](Lifecycle& life) { life.handle(id.run, event); });
  admit_newcomers(now);
}

void Runner::handle(Uuid id, const SetupEvent& event, Now now) {
  step(id, now, [&](Lifecycle& life) { life.handle(event); });
  admit_newcomers(now);
}

Status Runner::request(Uuid id, Now now, const std::function<Status(Lifecycle&)>& action) {
  if (find(id) == nullptr) return not_found("Unknown allocation {}", quote(id.text()));
  Status status;
  step(id, now, [&](Lifecycle& life) { status = action(life); });
  return status;
}

Status Runner::restart(Uuid id, const RestartRequest& wish, Now now) {
  return request(id, now, [&](Lifecycle& life) { return life.restart(wish); });
}

Status Runner::signal(Uuid id, std::string_view task, const std::string& signal, Now now) {
  return request(id, now, [&](Lifecycle& life) { return life.signal(task, signal); });
}

void Runner::stop_everything(model::Urgency urgency, Now now) {
  for (const auto& [serial, id] : std::map(unended_)) {
    step(id, now, [&](Lifecycle& life) { life.stop(urgency); });
  }
}

std::optional<Instant> Runner::wake_at() const {
  std::optional<Instant> next = held_until_;
  pull_forward(next, countdown_due_);
  pull_forward(next, keeper_.wake_at());
  for (const auto& [id, deadline] : deadlines_) pull_forward(next, deadline);
  return next;
}

void Runner::tick(Now now) {
  if (held_until_ && *held_until_ <= now.steady) {
    probe<"a returning node finds no server, and goes on alone">();
    release_starts(now);
  }
  for (const auto& [id, deadline] : std::map(deadlines_)) {
    if (deadline <= now.steady) step(id, now, [](Lifecycle&) {});
  }
  follow_countdown(now);
  admit_newcomers(now);
  keeper_.tick(now);
}

Runner::Output Runner::take_output() {
  Keeper::Output of_keeper = keeper_.take_output();
  for (auto& [serial, sealed] : of_keeper.changes) output_.changes[serial] = std::move(sealed);
  // These come first, so that a start finds the credentials that are meant for it.
  output_.effects.insert(output_.effects.begin(), of_keeper.effects.begin(),
                         of_keeper.effects.end());
  for (const Uuid id : std::exchange(changed_, {})) {
    const Alloc& alloc = allocs_.at(id);
    output_.changes[alloc.serial] = without_secrets(alloc);
    output_.reports.push_back(report_on(alloc));
  }
  return std::exchange(output_, {});
}

}  // namespace drover::node
