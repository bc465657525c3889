#include "cli/output.h"
#include "cli/reports.h"

namespace drover::cli {
namespace {

constexpr double kMebibyte = 1U << 20U;

ExitCode list_nodes(Session& session, const Invocation& invocation) {
  const Json nodes = TRY(session.get_page("nodes", invocation));
  if (invocation.on("json")) return print_json(nodes);
  Rows rows{{"ID", "Node Pool", "DC", "Name", "Class", "Drain", "Eligibility", "Status"}};
  for (const Json& node : items_of(nodes)) {
    if (invocation.on("quiet")) print("{}\n", cell(node, "ID"));
    rows.push_back(cells(node, {"NodePool", "Datacenter", "Name", "NodeClass", "Drain",
                                "SchedulingEligibility", "Status"}));
    rows.back().insert(rows.back().begin(), id_cell(node, "ID", session.verbose()));
  }
  if (!invocation.on("quiet"))
    print_table("", rows.size() > 1 ? rows : Rows{{"No nodes registered"}});
  return 0;
}

Result<std::string> own_node(Session& session) {
  std::string id = text_at(at(at(TRY(session.get("agent/self")), "stats"), "client"), "node_id");
  if (id.empty()) return invalid("the agent is not a client, so it has no node");
  return id;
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

void print_host_usage(const Json& usage) {
  const auto sizes = [&](std::string_view kind, std::string_view total) {
    return format_bytes(number_at(at(usage, kind), "Used")) + "/" +
           format_bytes(number_at(at(usage, kind), total));
  };
  print_table("Host Resource Utilization",
              {{"CPU", "Memory", "Disk", "Uptime"},
               {fmt::format("{:.0f} MHz", number_at(usage, "CPUTicksConsumed")),
                sizes("Memory", "Total"), sizes("AllocDirStats", "Size"),
                format_duration(std::chrono::seconds(integer_at(usage, "Uptime")))}});
}

void print_map(const Json& node, std::string_view key) {
  Rows rows;
  for (const auto& entry : fields_at(node, key))
    rows.push_back({entry.key(), to_display_text(entry.value())});
  if (!rows.empty()) print_fields(key, rows);
}

}  // namespace

ExitCode node_status(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (invocation.arguments().empty() && !invocation.on("self"))
    return list_nodes(session, invocation);
  const std::string id =
      TRY(invocation.on("self") ? own_node(session) : session.find_node(invocation.argument(0)));
  const Json node = TRY(session.get("node/" + id));
  if (invocation.on("json")) return print_json(node);
  Strings drivers;
  for (const auto& driver : fields_at(node, "Drivers")) drivers.emplace_back(driver.key());
  print_fields(
      "", {{"ID", id},
           {"Name", cell(node, "Name")},
           {"Node Pool", cell(node, "NodePool")},
           {"Class", cell(node, "NodeClass")},
           {"DC", cell(node, "Datacenter")},
           {"Drain", cell(node, "Drain")},
           {"Eligibility", cell(node, "SchedulingEligibility")},
           {"Status", cell(node, "Status")},
           {"Driver Status", join(drivers, ",")},
           {"Max Kill Timeout", format_duration(Duration(integer_at(node, "MaxKillTimeout")))}});
  if (invocation.on("short")) return 0;
  const Json allocs = TRY(session.get("node/" + id + "/allocations"));
  print_allocated(node, allocs);
  if (const Result<Json> usage = session.get("client/stats", {{"node_id", id}}))
    print_host_usage(*usage);
  print_allocs(allocs, session.verbose());
  if (!session.verbose()) return 0;
  print_map(node, "Attributes");
  print_map(node, "Meta");
  return 0;
}

Commands node_commands() {
  return {{"node status", "[NODE]", "Show one node, or list all", "",
           with_paging({{"self", "", "The node of the agent that is asked."},
                        {"short", "", "Leave out resources and allocations."},
                        {"quiet", "", "List only ids."},
                        {"stats", "", "Usage is shown in any case."},
                        json_flag(),
                        verbose_flag()}),
           node_status}};
}

}  // namespace drover::cli
