// service list and info, and alloc checks.

#include <algorithm>

#include "agent/api/types/services.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

ExitCode list_services(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get("services"));
  if (invocation.on("json")) return print_json(reply);
  const auto namespaces = from_json<std::vector<types::NamespaceServices>>(reply);
  Rows rows{{"Service Name", "Namespace", "Tags"}};
  for (const types::NamespaceServices& each : namespaces) {
    for (const types::ServiceStub& service : each.Services)
      rows.push_back({service.ServiceName, each.Namespace, cell(service.Tags)});
  }
  for (Strings& row : rows) {
    if (!session.spans_namespaces()) row.erase(row.begin() + 1);
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No service registrations found"}});
  return 0;
}

ExitCode info(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  if (session.spans_namespaces()) return invalid("give the service's namespace, not *");
  const Json instances =
      TRY(session.get_page("service/" + net::percent_encode(invocation.argument(0)), invocation));
  if (items_of(instances).empty() && !invocation.given("filter"))
    return not_found("No service registrations found: {} has no healthy instance",
                     quote(invocation.argument(0)));
  if (invocation.on("json")) return print_json(instances);
  Rows rows{{"Job ID", "Address", "Tags", "Node ID", "Alloc ID"}};
  for (const auto& each : from_json<std::vector<types::ServiceInstance>>(instances)) {
    const net::Endpoint where{each.Address, each.Port};
    rows.push_back({each.JobID, where.port == 0 ? where.host : where.text(), cell(each.Tags),
                    id_cell(each.NodeID, session.verbose()),
                    id_cell(each.AllocID, session.verbose())});
  }
  print_table("", rows.size() > 1 ? rows : Rows{{"No service registrations found"}});
  return 0;
}

ExitCode checks(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply = TRY(session.get("client/allocation/" +
                                     TRY(session.find_alloc(invocation.argument(0))) + "/checks"));
  if (invocation.on("json")) return print_json(reply);
  const auto found = from_json<Keyed<types::CheckResult>>(reply);
  Rows rows;
  for (const auto& [id, check] : found) {
    const std::chrono::seconds time(check.Timestamp);
    const std::string output(trim(check.Output));
    Strings& row = rows.emplace_back(
        Strings{check.Service, check.Task, check.Check, check.Mode, check.Status});
    row.push_back(time == 0s ? "" : format_time(Instant(time)));
    row.push_back(session.verbose() ? output : split(output, "\n")[0]);
  }
  std::ranges::sort(rows);
  rows.insert(rows.begin(), {"Service", "Task", "Name", "Mode", "Status", "Time", "Output"});
  print_table("", rows.size() > 1 ? rows : Rows{{"No checks are running"}});
  return 0;
}

}  // namespace

Commands service_commands() {
  return {{"service list",
           "",
           "List the services that have a healthy instance",
           "",
           {json_flag()},
           list_services},
          {"service info", "SERVICE", "List a service's healthy instances",
           "It exits 1 if there is none. `drover why JOB` says what any others wait for.",
           with_paging({json_flag(), verbose_flag()}), info},
          {"alloc checks",
           "ALLOC",
           "Show the latest result of each of an allocation's checks",
           "",
           {json_flag(), verbose_flag()},
           checks}};
}

}  // namespace drover::cli
