#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

Status warn_of_held_zones(Session& session) {
  const Json zones = TRY(session.get("zones"));
  for (const Json& zone : items_of(zones)) {
    if (flag_at(zone, "Held"))
      print("\nZone {} is held: {} nodes keep their work. See `drover zone status`.\n",
            quote(text_at(zone, "Name")), cell(zone, "Waiting"));
  }
  return {};
}

ExitCode list_nodes(Session& session, const Invocation& invocation) {
  const Json nodes = TRY(session.get_page("nodes", invocation));
  if (invocation.on("json")) return print_json(nodes);
  if (!invocation.on("quiet")) {
    print_nodes(nodes, session.verbose());
    TRY(warn_of_held_zones(session));
  }
  for (const Json& node : items_of(nodes)) {
    if (invocation.on("quiet")) print("{}\n", cell(node, "ID"));
  }
  return 0;
}

void print_allocated(const Json& node, const Json& allocs) {
  const auto held = [&](std::string_view key) {
    double sum = 0;
    for (const Json& alloc : items_of(allocs))
      sum += has_ended(alloc) ? 0 : number_at(at(alloc, "Resources"), key);
    return sum;
  };
  const auto usable = [&](std::string_view kind, std::string_view key) {
    return number_at(at(at(node, "NodeResources"), kind), key) -
           number_at(at(at(node, "ReservedResources"), kind), key);
  };
  const auto sizes = [&](std::string_view kind, std::string_view key) {
    return format_bytes(held(key) * kMebibyte) + "/" + format_bytes(usable(kind, key) * kMebibyte);
  };
  print_table("Allocated Resources",
              {{"CPU", "Memory", "Disk"},
               {fmt::format("{:.0f}/{:.0f} MHz", held("CPU"), usable("Cpu", "CpuShares")),
                sizes("Memory", "MemoryMB"), sizes("Disk", "DiskMB")}});
}

void print_volumes(const Json& node) {
  Rows rows{{"Name", "ReadOnly", "Source"}};
  for (const auto& volume : fields_at(node, "HostVolumes"))
    rows.push_back(cells(volume.value(), {"Name", "ReadOnly", "Path"}));
  if (rows.size() > 1) print_table("Host Volumes", rows);
}

void print_host_usage(const Json& usage, bool with_cores) {
  const auto sizes = [&](std::string_view kind, std::string_view total) {
    return format_bytes(number_at(at(usage, kind), "Used")) + "/" +
           format_bytes(number_at(at(usage, kind), total));
  };
  print_table("Host Resource Utilization",
              {{"CPU", "Memory", "Disk", "Uptime"},
               {fmt::format("{:.0f} MHz", number_at(usage, "CPUTicksConsumed")),
                sizes("Memory", "Total"), sizes("AllocDirStats", "Size"),
                format_duration(std::chrono::seconds(integer_at(usage, "Uptime")))}});
  Rows cores{{"CPU", "User", "System", "Idle"}};
  for (const Json& core : items_at(usage, "CPU")) {
    cores.push_back({cell(core, "CPU")});
    for (const char* key : {"User", "System", "Idle"})
      cores.back().push_back(fmt::format("{:.2f}%", number_at(core, key)));
  }
  if (with_cores) print_table("CPU Stats", cores);
}

ExitCode zone_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json zones = TRY(session.get("zones"));
  if (invocation.on("json")) return print_json(zones);
  Rows rows{{"Name", "State", "Nodes", "Unhealthy", "Rate", "Waiting"}};
  for (const Json& zone : items_of(zones)) {
    rows.push_back(
        {cell(zone, "Name"), cell(zone, "State"), cell(zone, "Nodes"), cell(zone, "Unhealthy"),
         flag_at(zone, "Held") ? "0 (held)" : fmt::format("{}/s", number_at(zone, "Rate")),
         cell(zone, "Waiting")});
  }
  print_table("", rows);
  for (const Json& zone : items_of(zones)) {
    if (integer_at(zone, "Waiting") > 0) TRY(print_waits(session, "zone", text_at(zone, "Name")));
  }
  return 0;
}

void print_events(const Json& node) {
  Rows rows{{"Time", "Message"}};
  for (const Json& event : items_at(node, "Events"))
    rows.insert(rows.begin() + 1, {time_cell(event, "Timestamp"), cell(event, "Message")});
  print_table("Node Events", rows);
}

}  // namespace

ExitCode node_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty() && !invocation.on("self"))
    return list_nodes(session, invocation);
  const std::string id =
      TRY(invocation.on("self") ? session.own_node() : session.find_node(invocation.argument(0)));
  const Json node = TRY(session.get("node/" + id));
  if (invocation.on("json")) return print_json(node);
  Strings drivers;
  Rows ailing{{"Driver", "Cause"}};
  for (const auto& driver : fields_at(node, "Drivers")) {
    if (flag_at(driver.value(), "Healthy")) {
      drivers.emplace_back(driver.key());
    } else {
      ailing.push_back({driver.key(), cell(driver.value(), "HealthDescription")});
    }
  }
  print_fields(
      "", {{"ID", id},
           {"Name", cell(node, "Name")},
           {"Node Pool", cell(node, "NodePool")},
           {"Class", cell(node, "NodeClass")},
           {"DC", cell(node, "Datacenter")},
           {"Zone", cell(node, "Zone")},
           {"Taints", taints_cell(node)},
           {"Drain", cell(node, "Drain")},
           {"Eligibility", cell(node, "SchedulingEligibility")},
           {"Status", cell(node, "Status")},
           {"Driver Status", join(drivers, ",")},
           {"Max Kill Timeout", format_duration(Duration(integer_at(node, "MaxKillTimeout")))}});
  if (ailing.size() > 1) print_table("Unhealthy Drivers", ailing);
  TRY(print_waits(session, "node", id));
  if (invocation.on("short")) return 0;
  const Json allocs = TRY(session.get("node/" + id + "/allocations"));
  print_events(node);
  print_allocated(node, allocs);
  if (const Result<Json> usage = session.get("client/stats", {{"node_id", id}}))
    print_host_usage(*usage, invocation.on("stats"));
  print_volumes(node);
  print_allocs(allocs, session.verbose());
  if (!session.verbose()) return 0;
  print_map("Attributes", at(node, "Attributes"));
  print_map("Meta", at(node, "Meta"));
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
