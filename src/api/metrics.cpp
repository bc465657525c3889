// /v1/metrics. docs/monitoring.md lists them.

#include "base/metrics.h"

#include <algorithm>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>

#include "api/routes.h"
#include "base/ordering.h"
#include "cluster/census.h"
#include "os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

// Every value has its series from the start, or a rate would miss the first event.
template <class Enum, class Count>
void add_each(MetricSheet& sheet, const std::string& label, const std::map<Enum, Count>& counts) {
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>([&](auto each) {
    const Count* count = lookup(counts, each.value);
    sheet.add(count == nullptr ? 0 : *count, {{label, std::string(name_of(each.value))}});
  });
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
        return !tally.waiting.empty() && cluster.outlook_of(zone).rate == 0;
      });
}

void add_server(MetricSheet& sheet, const Call& call) {
  const bool leads = call.server().health().has_value();
  sheet.family("leader", "1 if this server leads.").add(leads);
  add_ledger(sheet, call.server().ledger());
  if (!leads) return;
  sheet.family("commit_seconds", "How long the leader's commits take.")
      .add(call.server().commit_times());
  sheet.family("held_after_restore", "1 while a restore awaits confirmation.")
      .add(call.cluster().is_held());
  add_work(sheet, call);
  add_machines(sheet, call.state());
  add_zones(sheet, call.cluster());
}

// The runs of each task, by its labels. A launch goes by its parent's name, which lasts.
using RunsByTask = std::map<StringMap, std::vector<client::LiveRun>>;
RunsByTask runs_on(const client::Client& client) {
  constexpr std::size_t kMostTasks = 250;
  RunsByTask tasks;
  for (const auto& [serial, id] : client.runner().unended()) {
    const node::Alloc& alloc = *client.find(id);
    const model::Job& job = client.runner().job_of(alloc);
    for (auto& [task, run] : client.live_runs(alloc)) {
      StringMap labels{{"namespace", job.namespace_},
                       {"job_name", job.parent_id.empty() ? job.id : job.parent_id},
                       {"group", alloc.assignment.group},
                       {"task", task}};
      if (tasks.size() >= kMostTasks && !tasks.contains(labels))
        labels = {{"job_name", "(others)"}};
      tasks[labels].push_back(std::move(run));
    }
  }
  return tasks;
}

// It blocks.
void add_usage(MetricSheet& sheet, const client::Client& client, const RunsByTask& tasks) {
  std::vector<std::pair<StringMap, client::Usage>> totals;
  std::vector<std::pair<std::size_t, const client::LiveRun*>>
      runs;  // Each with its place in those.
  for (const auto& [labels, its_runs] : tasks) {
    for (const client::LiveRun& run : its_runs) runs.emplace_back(totals.size(), &run);
    totals.push_back({labels, {}});
  }
  const client::Sample sample = [&] {
    std::map<std::string, client::Counters> counters;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (const auto each = client.drivers().of(*runs[i].second).measure(*runs[i].second))
        counters[std::to_string(i)] = *each;
    }
    return counters;
  };
  for (const auto& [number, usage] : client::measure_rates(sample))
    totals[runs[std::stoul(number)].first].second.add(usage);
  const auto add = [&](std::string_view name, std::string_view help, auto value_of) {
    sheet.family(name, help);
    for (const auto& [labels, usage] : totals) sheet.add(value_of(labels, usage), labels);
  };
  add("task_instances", "Runs of the task on this node.",
      [&](const auto& labels, const auto&) { return tasks.at(labels).size(); });
  add("task_cpu_cores", "Cores that they keep busy.",
      [](const auto&, const auto& usage) { return usage.cores(); });
  add("task_memory_bytes", "Memory that counts against their limits.",
      [](const auto&, const auto& usage) { return usage.now.memory; });
  add("task_processes", "Their processes.",
      [](const auto&, const auto& usage) { return usage.now.processes; });
}

Status read_metrics(Call& call) {
  const std::string format = call.parameter("format", "json");
  if (format != "json" && format != "prometheus")
    return invalid("the format must be prometheus or json, not {}", quote(format));
  MetricSheet sheet("drover_");
  sheet.family("build_info", "Always 1.").add(1, {{"version", DROVER_VERSION}});
  if (call.agent().server != nullptr) add_server(sheet, call);
  const client::Client* client = call.agent().client;
  if (client != nullptr) {
    sheet.family("node_connected", "1 while this node can reach a server.")
        .add(call.agent().client->relay_to_server().has_value());
    sheet.family("node_commit_seconds", "How long this node's commits take.")
        .add(client->commit_times());
  }
  call.agent().errands.run(
      [sheet = std::move(sheet), client, format,
       tasks = client == nullptr ? RunsByTask{} : runs_on(*client)] {
        MetricSheet whole = sheet;
        if (client != nullptr) add_usage(whole, *client, tasks);
        return format == "json" ? whole.nomad_json(os::wall_time()) : whole.prometheus_text();
      },
      [self = call.shared_from_this(), format](std::string text) {
        self->send(self->response(
            std::move(text),
            format == "json" ? "application/json" : "text/plain; version=0.0.4; charset=utf-8"));
      });
  return {};
}

}  // namespace

Routes metrics_routes() {
  return {{Verb::kRead, "/v1/metrics", read_metrics, needs::of_agents("read"), Target::kAgent}};
}

}  // namespace drover::api
