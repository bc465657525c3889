// /v1/metrics, and those of a node. docs/monitoring.md lists them all.

#include "base/metrics.h"

#include "agent/api/nomad_metrics.h"
#include "agent/api/routes/routes.h"
#include "agent/api/server_metrics.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

// The runs of each task, keyed by its labels. A launched child job uses its parent's name, which is
// stable.
using RunsByTask = std::map<StringMap, std::vector<client::LiveRun>>;
RunsByTask runs_on(const client::Client& client, const Call& call) {
  constexpr std::size_t kMostTasks = 250;
  RunsByTask tasks;
  for (const auto& [serial, id] : client.runner().unended()) {
    const node::Alloc& alloc = *client.find(id);
    const model::Job& job = client.runner().job_of(alloc);
    for (const auto& [task, run] : client.live_runs(alloc)) {
      StringMap labels{{"namespace", job.namespace_},
                       {"job_name", job.parent_id.empty() ? job.id : job.parent_id},
                       {"group", alloc.assignment.group},
                       {"task", task}};
      if (!call.may("read-job", job.namespace_) ||
          (tasks.size() >= kMostTasks && !tasks.contains(labels)))
        labels = {{"job_name", "(others)"}};
      tasks[labels].push_back(run);
    }
  }
  return tasks;
}

// Blocks while it samples the tasks' usage.
void add_usage(MetricSheet& sheet, const client::Client& client, const RunsByTask& tasks) {
  std::vector<std::pair<StringMap, client::Usage>> totals;
  // Each run is paired with its index in `totals`.
  std::vector<std::pair<std::size_t, const client::LiveRun*>> runs;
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
  if (call.agent().server != nullptr) add_server_metrics(sheet, call);
  const client::Client* client = call.agent().client;
  if (client != nullptr) {
    sheet.family("node_connected", "1 while this node can reach a server.")
        .add(call.agent().client->relay_to_server().has_value());
    sheet.family("node_commit_seconds", "How long this node's commits take.")
        .add(client->commit_times());
  }
  call.agent().blocking_tasks.run(
      [sheet = std::move(sheet), client, format,
       nomads = gather_nomad_metrics(
           call.agent(), [&](const std::string& name) { return call.may("read-job", name); }),
       tasks = client == nullptr ? RunsByTask{} : runs_on(*client, call)] {
        MetricSheet whole = sheet;
        if (client != nullptr) add_usage(whole, *client, tasks);
        whole.add(nomads());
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
