#include "core/cluster/restores/hold.h"

#include "core/cluster/allocs/outbox.h"
#include "core/cluster/catalog/queries.h"
#include "core/cluster/nodes/changes.h"
#include "core/cluster/restores/comparison.h"

namespace drover::cluster {
namespace {

std::optional<Instant> last_start(const std::vector<model::TaskStatus>& tasks) {
  std::optional<Instant> last;
  for (const model::TaskStatus& task : tasks) last = std::max(last, task.started_at);
  return last;
}

// keeps-data: work that is newer than the state may have taken its slot's disk over. It is recorded
// as lost, so that its node stops it and keeps the disk, and its replacement finds that.
void adopt_disk(Cluster& cluster, Uuid node, const model::Report& report) {
  const State& state = cluster.state();
  const Ref<JobRecord> job = state.job({report.namespace_, report.job});
  const std::optional<Instant> started = last_start(report.tasks);
  const auto index = parse_integer<int>(trim(report.name.substr(report.name.rfind('[') + 1), "]"));
  if (job == nullptr || job->purged || !started || !index || state.alloc(report.id) != nullptr)
    return;
  const model::Job& spec = state.version(job->version)->spec;
  const model::Group* group = spec.find_group(report.group);
  if (group == nullptr || !group->ephemeral_disk.is_handed_on()) return;
  const SlotKey slot{job->serial, report.group, *index, spec.is_system() ? node : Uuid{}};
  const Refs<Alloc> older = state.allocs_in(slot);
  if (std::ranges::any_of(older, [&](const Ref<Alloc>& other) {
        return other->wanted() || last_start(other->tasks) > started;
      }))
    return;
  cluster.put(Alloc{.id = report.id,
                    .slot = slot,
                    .version = job->version,
                    .priority = spec.priority,
                    .node = node,
                    .phase = model::Ended{.mishap = model::Mishap::kRestored},
                    .tasks = report.tasks,
                    .previous = older.empty() ? Uuid{} : older.back()->id});
}

}  // namespace

Uuid era_of(const State& state) {
  const Ref<Restoration> restoration = state.restoration();
  return restoration == nullptr ? Uuid{} : restoration->era;
}

bool knows_era(const State& state, Uuid era) {
  return !era || std::ranges::count(eras_of(state), era) > 0;
}

void begin_hold(Cluster& cluster, Uuid its_era, Instant now) {
  const State& state = cluster.state();
  const Restoration earlier = state.is_held() ? *state.restoration() : Restoration{};
  set_all_reported(cluster, false);
  mark_restored(cluster.edit_state(),
                {.era = Uuid::generate(cluster.random()),
                 .saved_at = earlier.saved_at,
                 .earlier_eras = {its_era},
                 .outgoing = earlier.outgoing},
                now);
}

// A withheld node must get no new work either, so it counts as down.
void withhold_node(Cluster& cluster, Uuid node, Instant now) {
  node_down(cluster, node, now);
  if (Result<NodeRecord> record = visible_node(cluster.state(), node);
      record && record->events.back().message != kNodeIsWithheld)
    put_node(cluster, *std::move(record), std::string(kNodeIsWithheld));
}

void end_hold(Cluster& cluster, RestoreStatus status,
              const std::vector<std::shared_ptr<const NodeHello>>& nodes, Instant now) {
  const State& state = cluster.state();
  Restoration restoration = *state.restoration();
  restoration.status = status;
  restoration.outgoing.reset();
  cluster.begin_step(now);
  cluster.put(std::move(restoration));
  for (const Ref<ReportedAlloc>& alloc : state.reported_allocs()) cluster.erase(alloc);
  for (const auto& each : nodes) {
    if (state.node(each->node.id) == nullptr) continue;
    for (const model::Report& report : each->reports) adopt_disk(cluster, each->node.id, report);
  }
  cluster.clock_was_set(now);
}

bool must_wait(const State& state, Uuid its_era, const std::vector<model::Report>& reports) {
  if (state.is_held()) return true;
  const Ref<Restoration> restoration = state.restoration();
  if (restoration == nullptr || its_era == restoration->era ||
      restoration->status == RestoreStatus::kConfirmed)
    return false;
  return std::ranges::any_of(reports, [&](const model::Report& report) {
    return report.goes_on() && state.alloc(report.id) == nullptr;
  });
}

void note_unknown(Cluster& cluster, Uuid node, const model::Report& report) {
  const State& state = cluster.state();
  tell(cluster, node, report.id, OrderKind::kForget);
  if (!state.is_held()) return;
  const Ref<ReportedAlloc> known = state.reported_alloc(report.id);
  if (known != nullptr && known->node != node) return;
  if (known != nullptr && report.outcome) cluster.erase(known);
  if (report.outcome ||
      (known == nullptr ? report.job.empty() : known->services == report.services))
    return;
  ReportedAlloc alloc = known != nullptr
                            ? *known
                            : reported_on(state.node(node)->node, report.id,
                                          {report.namespace_, report.job}, report.group, {});
  alloc.services = report.services;
  cluster.put(std::move(alloc));
}

void forget_unknown(Cluster& cluster, Uuid node, const std::set<Uuid>& except) {
  for (const Ref<ReportedAlloc>& alloc : cluster.state().reported_allocs(node)) {
    if (!except.contains(alloc->id)) cluster.erase(alloc);
  }
}

}  // namespace drover::cluster
