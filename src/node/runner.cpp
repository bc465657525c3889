#include "node/runner.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"

namespace drover::node {
namespace {

model::Report report_on(const Alloc& alloc) {
  model::Report report{alloc.assignment.id, {}, alloc.outcome};
  for (const Task& task : alloc.tasks) report.tasks.push_back(task.status);
  return report;
}

const model::Spec* find_spec(const model::Orders& orders, Uuid id) {
  const auto found = std::ranges::find(orders.specs, id, &model::Spec::id);
  return found == orders.specs.end() ? nullptr : &*found;
}

}  // namespace

Runner::Runner(model::Node node, std::vector<Record> records, std::uint64_t seed, Now now)
    : node_(std::move(node)), random_(seed) {
  for (Record& record : records) {
    last_serial_ =
        std::max(last_serial_, std::visit([](const auto& r) { return r.serial; }, record));
    match(
        record,
        [&](StoredSpec& stored) {
          specs_[stored.spec.id] = {stored.serial,
                                    std::make_shared<const model::Job>(std::move(stored.spec.job))};
        },
        [&](Alloc& alloc) { allocs_[alloc.assignment.id] = std::move(alloc); });
  }
  for (auto& [id, alloc] : allocs_) {
    KnownSpec& spec = specs_.at(alloc.assignment.spec);
    ++spec.users;
    // Nothing advances yet: what became of each run must be known first.
    Lifecycle(alloc, {spec.job, node_.max_kill_timeout, now, random_, output_.effects}).recover();
    if (alloc.outcome) continue;
    unended_[alloc.serial] = id;
    deadlines_[id] = now.steady;
  }
  has_newcomers_ = true;
}

bool Runner::knows(RunId id) const {
  const Alloc* alloc = find(id.alloc);
  return alloc != nullptr && std::ranges::any_of(alloc->tasks, [&](const Task& task) {
           return task.live() != nullptr && task.live()->run == id.run;
         });
}

std::vector<model::Report> Runner::full_report() const {
  std::vector<model::Report> reports;
  reports.reserve(allocs_.size());
  for (const auto& [id, alloc] : allocs_) reports.push_back(report_on(alloc));
  return reports;
}

Status Runner::check(const model::Orders& orders) const {
  for (const model::Assignment& assignment : orders.assignments) {
    const model::Spec* spec = find_spec(orders, assignment.spec);
    const Alloc* known = find(assignment.id);
    if (spec == nullptr || spec->job.find_group(assignment.group) == nullptr ||
        (known != nullptr && known->assignment.spec != assignment.spec &&
         !same_work(job_of(*known), spec->job, known->assignment.group))) {
      return invalid("the order for allocation {} does not match its job", assignment.id.text());
    }
  }
  return {};
}

Status Runner::obey(const model::Orders& orders, Now now) {
  if (orders.index < last_order_) return {};
  TRY(check(orders));
  last_order_ = orders.index;
  for (const model::Assignment& assignment : orders.assignments) assign(assignment, orders, now);
  for (const Uuid id : orders.forget) {
    Alloc* alloc = lookup(allocs_, id);
    if (alloc == nullptr) continue;
    alloc->forgotten = true;
    step(id, now, [](Lifecycle& life) { life.stop(model::Urgency::kGraceful); });
  }
  admit_newcomers(now);
  return {};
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
    if (assignment.stop) life.stop(*assignment.stop);
  });
}

void Runner::use_spec(Uuid spec, const model::Orders& orders) {
  KnownSpec& known = specs_[spec];
  if (known.users++ > 0) return;
  const model::Spec& given = *find_spec(orders, spec);
  known.serial = ++last_serial_;
  known.job = std::make_shared<const model::Job>(given.job);
  output_.changes[known.serial] = StoredSpec{known.serial, given};
}

void Runner::release_spec(Uuid spec) {
  KnownSpec& known = specs_.at(spec);
  if (--known.users > 0) return;
  output_.changes[known.serial] = std::nullopt;
  specs_.erase(spec);
}

void Runner::step(Uuid id, Now now, const std::function<void(Lifecycle&)>& event) {
  Alloc& alloc = allocs_.at(id);
  Lifecycle life(alloc, {specs_.at(alloc.assignment.spec).job, node_.max_kill_timeout, now, random_,
                         output_.effects});
  event(life);
  life.advance();
  changed_.insert(id);
  deadlines_.erase(id);
  if (const std::optional<Instant> deadline = next_deadline(alloc)) deadlines_[id] = *deadline;
  if (!alloc.outcome) return;
  unended_.erase(alloc.serial);
  if (alloc.forgotten) remove(id);
}

void Runner::remove(Uuid id) {
  const auto entry = allocs_.extract(id);
  release_spec(entry.mapped().assignment.spec);
  changed_.erase(id);
  output_.changes[entry.mapped().serial] = std::nullopt;
  output_.effects.emplace_back(DeleteFiles{id});
}

void Runner::handle(RunId id, const RunEvent& event, Now now) {
  if (!knows(id)) return;
  step(id.alloc, now, [&](Lifecycle& life) { life.handle(id.run, event); });
  admit_newcomers(now);
}

Status Runner::request(Uuid id, Now now, const std::function<Status(Lifecycle&)>& action) {
  if (find(id) == nullptr) return not_found("Unknown allocation {}", quote(id.text()));
  Status status;
  step(id, now, [&](Lifecycle& life) { status = action(life); });
  return status;
}

Status Runner::restart(Uuid id, std::string_view task, bool all_tasks, Now now) {
  return request(id, now, [&](Lifecycle& life) { return life.restart(task, all_tasks); });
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
  std::optional<Instant> next;
  for (const auto& [id, deadline] : deadlines_) next = std::min(next.value_or(deadline), deadline);
  return next;
}

void Runner::tick(Now now) {
  for (const auto& [id, deadline] : std::map(deadlines_)) {
    if (deadline <= now.steady) step(id, now, [](Lifecycle&) {});
  }
  admit_newcomers(now);
}

Runner::Output Runner::take_output() {
  for (const Uuid id : std::exchange(changed_, {})) {
    const Alloc& alloc = allocs_.at(id);
    output_.changes[alloc.serial] = alloc;
    output_.reports.push_back(report_on(alloc));
  }
  return std::exchange(output_, {});
}

}  // namespace drover::node
