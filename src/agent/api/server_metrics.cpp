#include "agent/api/server_metrics.h"

#include <algorithm>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

#include "agent/api/routes/routes.h"
#include "base/ordering.h"
#include "core/cluster/nodes/census.h"
#include "core/cluster/nodes/zone_brakes.h"
#include "model/layouts/server.h"

namespace drover::api {
namespace {

using namespace cluster;

// Every value has its series from the start, or a rate would miss the first event.
template <class Enum, class Count>
void add_each(MetricSheet& sheet, const std::string& label, const std::map<Enum, Count>& counts) {
  for (const auto& each : enumerators_of(Enum{})) {
    const Count* count = lookup(counts, each.value);
    sheet.add(count == nullptr ? 0 : *count, {{label, std::string(name_of(each.value))}});
  }
}

void add_ledger(MetricSheet& sheet, const server::Ledger& ledger) {
  sheet.family("placements_total", "Allocations placed.").add(ledger.placements);
  add_each(sheet.family("stops_total", "Allocations told to stop."), "cause", ledger.stops);
  add_each(sheet.family("outcomes_total", "Allocations that have ended."), "outcome",
           ledger.outcomes);
  sheet.family("forced_kills_total", "Tasks that were killed because their grace ran out.")
      .add(ledger.forced_kills);
  sheet.family("task_restarts_total", "Tasks restarted on their nodes.").add(ledger.task_restarts);
  sheet.family("budget_overrides_total", "Stops that a disruption budget would have refused.")
      .add(ledger.budget_overrides);
}

void add_work(MetricSheet& sheet, const Call& call) {
  Survey found = survey_briefly(call, {[](const std::string&) { return true; }},
                                std::numeric_limits<std::size_t>::max());
  std::map<Code, int> waits;
  for (const Trouble& trouble : found.troubles) {
    std::set<Code> codes;
    for (const model::Reason& reason : trouble.why.reasons) codes.insert(reason.code);
    for (const Code code : codes) ++waits[code];
  }
  add_each(sheet.family("waiting", "Jobs, job sets, nodes and zones that wait for this reason."),
           "reason", waits);
  sheet.add(found.unexamined, {{"reason", "unexamined"}});
  sheet.family("failing", "Jobs, job sets, nodes and zones that are failing.").add(found.failing);
  sheet.family("jobs", "Jobs.");
  for (const JobStatus status : {JobStatus::kPending, JobStatus::kRunning, JobStatus::kDead})
    sheet.add(found.jobs[status], {{"status", std::string(name_of(status))}});
  sheet.family("allocations", "Allocations that have not ended.")
      .add(found.allocs.starting, {{"status", "pending"}})
      .add(found.allocs.running, {{"status", "running"}})
      .add(found.allocs.unknown, {{"status", "unknown"}});
}

void add_machines(MetricSheet& sheet, const State& state) {
  constexpr std::int64_t kHertzPerMhz = 1'000'000;
  const NodeCensus census = take_census(state.sites());
  sheet.family("nodes", "Nodes.")
      .add(census.ready, {{"state", "ready"}})
      .add(census.ineligible, {{"state", "ineligible"}})
      .add(census.draining, {{"state", "draining"}})
      .add(census.unfit, {{"state", "not-ready"}})
      .add(census.down, {{"state", "down"}});
  for (const auto& [name, amount, unit] :
       {std::tuple("cpu_hertz", &model::Capacity::cpu, kHertzPerMhz),
        {"memory_bytes", &model::Capacity::memory_mb, kMebibyte},
        {"disk_bytes", &model::Capacity::disk_mb, kMebibyte}}) {
    sheet.family(fmt::format("capacity_{}", name), "Of the nodes that are not down.")
        .add(census.usable.*amount * unit, {{"part", "total"}})
        .add(census.held.*amount * unit, {{"part", "allotted"}});
  }
}

void add_zones(MetricSheet& sheet, const Cluster& cluster) {
  constexpr std::size_t kMostZones = 100;
  using Zone = std::pair<std::string, const Zones::Tally*>;
  std::vector<Zone> zones;
  for (const auto& [name, tally] : cluster.state().zones().by_name)
    zones.emplace_back(name, &tally);
  put_first(zones, [](const Zone& zone) { return zone.second->health.unhealthy > 0; });
  zones.resize(std::min(zones.size(), kMostZones));
  const auto add = [&](std::string_view name, std::string_view help, auto value_of) {
    sheet.family(name, help);
    for (const auto& [zone, tally] : zones) sheet.add(value_of(zone, *tally), {{"zone", zone}});
  };
  add("zone_nodes", "Nodes that count towards the zone's health.",
      [](const auto&, const auto& tally) { return tally.health.nodes; });
  add("zone_unhealthy_nodes", "Those that are down or not ready.",
      [](const auto&, const auto& tally) { return tally.health.unhealthy; });
  add("zone_queued_nodes", "Those that wait for their turn to be evicted.",
      [](const auto&, const auto& tally) { return tally.waiting.size(); });
  add("zone_held", "1 while the zone's brake lets none of them go.",
      [&](const auto& zone, const auto& tally) {
        return !tally.waiting.empty() && cluster::outlook_of(cluster, zone).rate == 0;
      });
}

}  // namespace

void add_server_metrics(MetricSheet& sheet, const Call& call) {
  const bool leads = call.server().health().has_value();
  sheet.family("leader", "1 if this server leads.").add(leads);
  add_ledger(sheet, call.server().ledger());
  if (!leads) return;
  sheet.family("commit_seconds", "How long the leader's commits take.")
      .add(call.server().commit_times());
  sheet.family("held_after_restore", "1 while a restore awaits confirmation.")
      .add(call.cluster().state().is_held());
  add_work(sheet, call);
  add_machines(sheet, call.state());
  add_zones(sheet, call.cluster());
}

}  // namespace drover::api
