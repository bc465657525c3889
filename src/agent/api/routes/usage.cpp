// Routes that measure a node and its tasks.

#include "agent/api/types/usage.h"

#include "agent/api/routes/routes.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

types::ResourceUsage usage_view(const client::Usage& usage, double mhz) {
  const client::Counters& now = usage.now;
  return {.CpuStats = {.Percent = usage.cores() * 100,
                       .UserMode = usage.user_cores * 100,
                       .SystemMode = usage.system_cores * 100,
                       .TotalTicks = usage.cores() * mhz,
                       .ThrottledPeriods = now.throttled_periods,
                       .ThrottledTime = now.throttled_time,
                       .Measured = {"Percent", "User Mode", "System Mode", "Throttled Periods",
                                    "Throttled Time"}},
          .MemoryStats = {.RSS = now.rss,
                          .Cache = now.cache,
                          .Swap = now.swap,
                          .Usage = now.memory,
                          .Measured = {"RSS", "Cache", "Swap", "Usage"}},
          .Processes = now.processes};
}

void reply_when_measured(Call& call, auto measure) {
  call.agent().blocking_tasks.run(
      [measure = std::move(measure)] { return json_text(measure()); },
      [self = call.shared_from_this()](std::string json) { self->reply(std::move(json)); });
}

Status read_alloc_usage(Call& call) {
  const client::Client& client = *call.agent().client;
  // A task that cannot be measured is left out, rather than shown as using nothing.
  const client::Sample sample = [&client, runs = client.live_runs(*TRY(local_alloc(call)))] {
    std::map<std::string, client::Counters> tasks;
    for (const auto& [name, run] : runs) {
      if (const auto counters = client.drivers().of(run).measure(run)) tasks[name] = *counters;
    }
    return tasks;
  };
  reply_when_measured(call, [sample, mhz = client.node().mhz_per_core] {
    types::AllocUsage view{.Timestamp = os::wall_time()};
    client::Usage total;
    for (const auto& [name, usage] : client::measure_rates(sample)) {
      total.add(usage);
      view.Tasks.push_back({name, {usage_view(usage, mhz), view.Timestamp}});
    }
    view.ResourceUsage = usage_view(total, mhz);
    return view;
  });
  return {};
}

Status read_host_usage(Call& call) {
  const client::Client* client = call.agent().client;
  reply_when_measured(call, [root = client->alloc_root(), node = client->node()] {
    const client::HostUsage host = client::measure_host(root);
    const client::Fullness fullness = client::measure_fullness(root);
    const types::DiskUsage disk{
        .Device = std::string(node.property("attr.unique.storage.volume").value_or("")),
        .Mountpoint = root.native(),
        .Size = host.disk.capacity,
        .Used = host.disk.capacity - host.disk.free,
        .Available = host.disk.available,
        .UsedPercent = fullness.disk_percent,
        .InodesUsedPercent = fullness.inode_percent};
    types::HostUsage view{.Memory = {.Total = host.memory_total,
                                     .Used = host.memory_total - host.memory_available,
                                     .Available = host.memory_available,
                                     .Free = host.memory_free},
                          .AllocDirStats = disk,
                          .DiskStats = {disk},
                          .Uptime = host.uptime / 1s,
                          .Timestamp = os::wall_time()};
    for (const auto& [name, core] : host.cores) {
      const double busy = std::min(core.cores(), 1.0);
      view.CPUTicksConsumed += busy * node.mhz_per_core;
      view.CPU.push_back({.CPU = name,
                          .User = core.user_cores * 100,
                          .System = core.system_cores * 100,
                          .Idle = (1 - busy) * 100,
                          .Total = busy * 100,
                          .TotalPercent = busy * 100,
                          .TotalTicks = busy * node.mhz_per_core});
    }
    return view;
  });
  return {};
}

}  // namespace

Routes usage_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/client/allocation/*/stats", read_alloc_usage, of_alloc("read-job"),
           Target::kAllocsNode},
          {Verb::kRead, "/v1/client/stats", read_host_usage, of_nodes("read"), Target::kNamedNode}};
}

}  // namespace drover::api
