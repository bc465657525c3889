// A node's metrics under Nomad's names.
#include <mntent.h>

#include "agent/api/nomad_metrics.h"
#include "agent/client/client.h"
#include "agent/drivers/task/usage.h"

namespace drover::api {

namespace {

using Labels = NamedSample::Labels;

// Adds gauges whose names begin alike.
void add_gauges(std::string_view prefix, const Labels& labels,
                std::initializer_list<std::pair<std::string_view, double>> values,
                Samples& samples) {
  for (const auto& [name, value] : values)
    samples.push_back({fmt::format("nomad.client.{}{}", prefix, name), labels, value});
}

Labels labels_with(Labels labels, std::string name, std::string value) {
  labels.emplace_back(std::move(name), std::move(value));
  return labels;
}

Labels labels_of_node(const Agent& agent) {
  const model::Node& node = agent.client->node();
  return {{"node_id", node.id.text()},
          {"datacenter", node.datacenter},
          {"node_class", node.node_class.empty() ? "none" : node.node_class},
          {"node_pool", node.node_pool},
          {"node_status", agent.client->relay_to_server() ? "ready" : "down"},
          {"node_scheduling_eligibility", agent.is_eligible ? "eligible" : "ineligible"}};
}

Labels labels_of_task(const model::Job& job, const model::Assignment& alloc,
                      const std::string& task, const formats::TelemetryConfig& config) {
  Labels labels{{"job", job.name},
                {"task_group", alloc.group},
                {"alloc_id", alloc.id.text()},
                {"task", task},
                {"namespace", job.namespace_}};
  add_lineage_labels(job, labels);
  if (!config.include_alloc_metadata_in_metrics) return labels;
  const model::Group& group = *job.find_group(alloc.group);
  const Strings& allowed = config.allowed_metadata_keys_in_metrics;
  for (const auto& [key, value] : model::merged_meta(job, group, *group.find_task(task))) {
    std::string name = key;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    const bool is_new_name = !name.empty() && std::isdigit(name[0]) == 0 && name != "host" &&
                             std::ranges::count(labels, name, &Labels::value_type::first) == 0;
    if (is_new_name && (allowed.empty() || std::ranges::count(allowed, key) > 0))
      labels.emplace_back(name, value);
  }
  return labels;
}

void add_load(const node::Runner& runner, const Labels& labels, Samples& samples) {
  model::Capacity held;
  double most_memory = 0;
  std::map<std::string_view, double> allocs;
  std::map<model::TaskState, double> tasks;
  for (const auto& [serial, id] : runner.unended()) {
    const node::Alloc& alloc = *runner.find(id);
    held = held + alloc.assignment.allotment.capacity;
    for (const model::Task& task : runner.job_of(alloc).find_group(alloc.assignment.group)->tasks)
      most_memory +=
          std::max(task.resources.memory_mb,
                   alloc.assignment.allotment.may_burst ? task.resources.memory_max_mb : 0);
    for (const node::Task& task : alloc.tasks) ++tasks[task.status.state];
    ++allocs[std::ranges::any_of(
                 alloc.tasks,
                 [](const node::Task& task) { return task.status.started_at.has_value(); })
                 ? "running"
                 : "pending"];
    allocs["blocked"] += alloc.admitted ? 0 : 1;
    allocs["migrating"] += alloc.setup.is_under_way ? 1 : 0;
  }
  for (const auto& [prefix, amount] :
       {std::pair("allocated.", held), {"unallocated.", runner.node().usable() - held}})
    add_gauges(prefix, labels,
               {{"cpu", amount.cpu}, {"memory", amount.memory_mb}, {"disk", amount.disk_mb}},
               samples);
  add_gauges("allocated.", labels, {{"max_memory", most_memory}}, samples);
  add_gauges("allocations.", labels,
             {{"running", allocs["running"]},
              {"pending", allocs["pending"]},
              {"blocked", allocs["blocked"]},
              {"migrating", allocs["migrating"]},
              {"terminal", runner.count_ended()}},
             samples);
  add_gauges("tasks.", labels,
             {{"running", tasks[model::TaskState::kRunning]},
              {"pending", tasks[model::TaskState::kPending]},
              {"dead", tasks[model::TaskState::kDead]}},
             samples);
}

void add_run_counts(const Agent& agent, const MaySee& may_see, Samples& samples) {
  for (const auto& [key, counts] : agent.client->run_counts()) {
    const node::Alloc* alloc = agent.client->find(key.first);
    if (alloc == nullptr || !may_see(agent.client->runner().job_of(*alloc).namespace_)) continue;
    const Labels labels = labels_of_task(agent.client->runner().job_of(*alloc), alloc->assignment,
                                         key.second, agent.telemetry);
    for (const auto& [name, count] : {std::pair("running", counts.starts),
                                      {"complete", counts.successes},
                                      {"failed", counts.failures},
                                      {"oom_killed", counts.oom_kills},
                                      {"restart", alloc->find_task(key.second)->status.restarts}}) {
      if (count > 0)
        samples.push_back({fmt::format("nomad.client.allocs.{}", name), labels,
                           static_cast<double>(count), true});
    }
  }
}

void add_disks(const Labels& labels, Samples& samples) {
  std::set<std::string> seen;
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  mntent mount{};
  for (std::array<char, 4096> room{};
       mounts && getmntent_r(mounts.get(), &mount, room.data(), room.size()) != nullptr;) {
    if (!std::string_view(mount.mnt_fsname).starts_with("/dev/") ||
        !seen.insert(mount.mnt_fsname).second)
      continue;
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(mount.mnt_dir, error);
    const client::Fullness fullness = client::measure_fullness(mount.mnt_dir);
    if (!error)
      add_gauges("host.disk.", labels_with(labels, "disk", mount.mnt_fsname),
                 {{"size", space.capacity},
                  {"available", space.available},
                  {"used", space.capacity - space.free},
                  {"used_percent", fullness.disk_percent},
                  {"inodes_percent", fullness.inode_percent}},
                 samples);
  }
}

void add_host(const Labels& labels, int mhz, Samples& samples) {
  const client::HostUsage host = client::measure_host("/");
  add_gauges("", labels, {{"uptime", host.uptime / 1s}}, samples);
  add_gauges("host.memory.", labels,
             {{"total", host.memory_total},
              {"available", host.memory_available},
              {"used", host.memory_total - host.memory_available},
              {"free", host.memory_free}},
             samples);
  for (const auto& [name, core] : host.cores) {
    const double busy = std::min(core.cores(), 1.0);
    add_gauges("host.cpu.", labels_with(labels, "cpu", name),
               {{"idle", (1 - busy) * 100},
                {"user", core.user_cores * 100},
                {"system", core.system_cores * 100},
                {"total", busy * 100},
                {"total_percent", busy * 100},
                {"total_ticks", busy * mhz}},
               samples);
  }
  add_disks(labels, samples);
}

struct MeteredRun {
  client::LiveRun run;
  Labels labels;
  model::Resources asked;
  bool may_burst = false;
};

void add_usage_of_runs(const client::Client& client, const std::vector<MeteredRun>& runs, int mhz,
                       Samples& samples) {
  const client::Sample sample = [&] {
    std::map<std::string, client::Counters> counters;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (const auto each = client.drivers().of(runs[i].run).measure(runs[i].run))
        counters[std::to_string(i)] = *each;
    }
    return counters;
  };
  for (const auto& [number, usage] : client::measure_rates(sample)) {
    const auto& [run, labels, asked, may_burst] = runs[std::stoul(number)];
    add_gauges("allocs.cpu.", labels,
               {{"total_percent", usage.cores() * 100},
                {"user", usage.user_cores * 100},
                {"system", usage.system_cores * 100},
                {"total_ticks", usage.cores() * mhz},
                {"allocated", asked.cpu + (asked.cores * mhz)},
                {"throttled_periods", usage.now.throttled_periods},
                {"throttled_time", usage.now.throttled_time.count()}},
               samples);
    add_gauges("allocs.memory.", labels,
               {{"allocated", asked.memory_mb * kMebibyte},
                {"rss", usage.now.rss},
                {"swap", usage.now.swap},
                {"cache", usage.now.cache},
                {"usage", usage.now.memory}},
               samples);
    if (may_burst && asked.memory_max_mb > 0)
      add_gauges("allocs.memory.", labels, {{"max_allocated", asked.memory_max_mb * kMebibyte}},
                 samples);
  }
}

}  // namespace

std::function<void(Samples&)> add_node_samples(const Agent& agent, const MaySee& may_see,
                                               Samples& samples) {
  const client::Client& client = *agent.client;
  const Labels labels = labels_of_node(agent);
  add_load(client.runner(), labels, samples);
  add_run_counts(agent, may_see, samples);
  std::vector<MeteredRun> runs;
  for (const auto& [serial, id] : client.runner().unended()) {
    const node::Alloc& alloc = *client.find(id);
    const model::Job& job = client.runner().job_of(alloc);
    if (!agent.telemetry.publish_allocation_metrics || !may_see(job.namespace_)) continue;
    for (const auto& [task, run] : client.live_runs(alloc))
      runs.push_back({run, labels_of_task(job, alloc.assignment, task, agent.telemetry),
                      job.find_group(alloc.assignment.group)->find_task(task)->resources,
                      alloc.assignment.allotment.may_burst});
  }
  return [&client, labels, runs, mhz = client.node().mhz_per_core,
          of_host = agent.telemetry.publish_node_metrics](Samples& more) {
    if (of_host) add_host(labels, mhz, more);
    if (!runs.empty()) add_usage_of_runs(client, runs, mhz, more);
  };
}

}  // namespace drover::api
