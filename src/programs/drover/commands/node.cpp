#include "agent/api/types/usage.h"
#include "model/network.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

Status warn_of_held_zones(Session& session) {
  const auto zones = TRY(session.get<std::vector<types::Zone>>("zones"));
  for (const types::Zone& zone : zones) {
    if (zone.Held)
      print("\nZone {} is held: {} nodes keep their work. See `drover zone status`.\n",
            quote(zone.Name), cell(zone.Waiting));
  }
  return {};
}

ExitCode list_nodes(Session& session, const Invocation& invocation) {
  const Json reply = TRY(session.get_page("nodes", invocation));
  if (invocation.on("json")) return print_json(reply);
  const auto nodes = from_json<std::vector<types::NodeStub>>(reply);
  if (!invocation.on("quiet")) {
    print_nodes(nodes, session.verbose());
    TRY(warn_of_held_zones(session));
  }
  for (const types::NodeStub& node : nodes) {
    if (invocation.on("quiet")) print("{}\n", cell(node.ID));
  }
  return 0;
}

std::string sizes(auto used, auto total, double unit = 1) {
  return format_bytes(static_cast<double>(used) * unit) + "/" +
         format_bytes(static_cast<double>(total) * unit);
}

void print_allocated(const types::Node& node, const std::vector<types::Allocation>& allocs) {
  types::LegacyResources held;
  for (const types::Allocation& alloc : allocs) {
    if (has_ended(alloc)) continue;
    held.CPU += alloc.Resources.CPU;
    held.MemoryMB += alloc.Resources.MemoryMB;
    held.DiskMB += alloc.Resources.DiskMB;
  }
  const types::NodeResources& total = node.NodeResources;
  const types::ReservedResources& reserved = node.ReservedResources;
  print_table("Allocated Resources",
              {{"CPU", "Memory", "Disk"},
               {fmt::format("{}/{} MHz", held.CPU, total.Cpu.CpuShares - reserved.Cpu.CpuShares),
                sizes(held.MemoryMB, total.Memory.MemoryMB - reserved.Memory.MemoryMB, kMebibyte),
                sizes(held.DiskMB, total.Disk.DiskMB - reserved.Disk.DiskMB, kMebibyte)}});
}

void print_volumes(const types::Node& node) {
  Rows rows{{"Name", "ReadOnly", "Source"}};
  for (const auto& volume : node.HostVolumes)
    rows.push_back({cell(volume.value.Name), cell(volume.value.ReadOnly), volume.value.Path});
  if (rows.size() > 1) print_table("Host Volumes", rows);
}

void print_networks(const types::Node& node) {
  Rows addresses{{"Name", "Address", "ReservedPorts"}};
  for (const auto& network : node.HostNetworks)
    addresses.push_back(
        {cell(network.name), cell(network.value.Address), cell(network.value.ReservedPorts)});
  if (addresses.size() > 1) print_table("Host Networks", addresses);
  Rows modes{{"Mode", "Status"}};
  for (const auto& [mode, trouble] : node.NetworkModes) {
    const std::string usable =
        mode == model::kClusterNetwork ? "usable, with the subnet " + node.ClusterSubnet : "usable";
    modes.push_back({cell(mode), trouble.empty() ? usable : trouble});
  }
  if (modes.size() > 1) print_table("Network Modes", modes);
}

void print_host_usage(const types::HostUsage& usage, bool with_cores) {
  print_table("Host Resource Utilization",
              {{"CPU", "Memory", "Disk", "Uptime"},
               {fmt::format("{:.0f} MHz", usage.CPUTicksConsumed),
                sizes(usage.Memory.Used, usage.Memory.Total),
                sizes(usage.AllocDirStats.Used, usage.AllocDirStats.Size),
                format_duration(std::chrono::seconds(usage.Uptime))}});
  Rows cores{{"CPU", "User", "System", "Idle"}};
  for (const types::CoreUsage& core : usage.CPU) {
    cores.push_back({cell(core.CPU)});
    for (const double percent : {core.User, core.System, core.Idle})
      cores.back().push_back(fmt::format("{:.2f}%", percent));
  }
  if (with_cores) print_table("CPU Stats", cores);
}

ExitCode zone_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get("zones"));
  if (invocation.on("json")) return print_json(reply);
  const auto zones = from_json<std::vector<types::Zone>>(reply);
  Rows rows{{"Name", "State", "Nodes", "Unhealthy", "Rate", "Waiting"}};
  for (const types::Zone& zone : zones) {
    rows.push_back({cell(zone.Name), zone.State, cell(zone.Nodes), cell(zone.Unhealthy),
                    zone.Held ? "0 (held)" : fmt::format("{}/s", zone.Rate), cell(zone.Waiting)});
  }
  print_table("", rows);
  for (const types::Zone& zone : zones) {
    if (zone.Waiting > 0) TRY(print_waits(session, "zone", zone.Name));
  }
  return 0;
}

void print_events(const types::Node& node) {
  Rows rows{{"Time", "Message"}};
  for (const types::NodeEvent& event : node.Events)
    rows.insert(rows.begin() + 1, {time_cell(event.Timestamp), event.Message});
  print_table("Node Events", rows);
}

}  // namespace

ExitCode node_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty() && !invocation.on("self"))
    return list_nodes(session, invocation);
  const std::string id =
      TRY(invocation.on("self") ? session.own_node() : session.find_node(invocation.argument(0)));
  const Json reply = TRY(session.get("node/" + id));
  if (invocation.on("json")) return print_json(reply);
  const auto node = from_json<types::Node>(reply);
  Strings drivers;
  Rows ailing{{"Driver", "Cause"}};
  for (const auto& driver : node.Drivers) {
    if (driver.value.Healthy) {
      drivers.emplace_back(driver.name);
    } else {
      ailing.push_back({driver.name, driver.value.HealthDescription});
    }
  }
  print_fields("", {{"ID", id},
                    {"Name", cell(node.Name)},
                    {"Node Pool", node.NodePool},
                    {"Class", node.NodeClass},
                    {"DC", node.Datacenter},
                    {"Zone", node.Zone},
                    {"Taints", taints_cell(node)},
                    {"Drain", cell(node.Drain)},
                    {"Eligibility", node.SchedulingEligibility},
                    {"Status", node.Status},
                    {"Driver Status", join(drivers, ",")},
                    {"Max Kill Timeout", format_duration(node.MaxKillTimeout)}});
  if (ailing.size() > 1) print_table("Unhealthy Drivers", ailing);
  TRY(print_waits(session, "node", id));
  if (invocation.on("short")) return 0;
  const auto allocs =
      TRY(session.get<std::vector<types::Allocation>>("node/" + id + "/allocations"));
  print_events(node);
  print_allocated(node, allocs);
  if (const auto usage = session.get<types::HostUsage>("client/stats", {{"node_id", id}}))
    print_host_usage(*usage, invocation.on("stats"));
  print_volumes(node);
  if (session.verbose()) print_networks(node);
  print_allocs({allocs.begin(), allocs.end()}, session.verbose());
  if (!session.verbose()) return 0;
  print_map("Attributes", node.Attributes);
  print_map("Meta", node.Meta);
  return 0;
}

Commands node_commands() {
  return {{"node status", "[NODE]", "Show one node, or list all", "",
           with_paging({{"self", "", "The node of the agent that is asked."},
                        {"short", "", "Leave out resources and allocations."},
                        {"quiet", "", "List only ids."},
                        {"stats", "", "Show each core's usage too."},
                        json_flag(),
                        verbose_flag()}),
           node_status},
          {"zone status",
           "",
           "List the zones, and how fast each evicts from its unhealthy nodes",
           "",
           {json_flag()},
           zone_status}};
}

}  // namespace drover::cli
