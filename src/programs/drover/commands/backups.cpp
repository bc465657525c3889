// operator snapshot.

#include <thread>

#include "agent/api/types/restores.h"
#include "agent/server/snapshot.h"
#include "base/overloaded.h"
#include "io/os/files.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"
#include "programs/cli/tables.h"

namespace drover::cli {
namespace {

std::string_view kind_of(const cluster::Record& record) {
  using cluster::Ref;
  return match(
      record, [](const Ref<cluster::JobRecord>&) -> std::string_view { return "Jobs"; },
      [](const Ref<cluster::JobVersion>&) -> std::string_view { return "Job versions"; },
      [](const Ref<cluster::SharedGroups>&) -> std::string_view { return "Shared groups"; },
      [](const Ref<cluster::Slot>&) -> std::string_view { return "Slots"; },
      [](const Ref<cluster::Eval>&) -> std::string_view { return "Evaluations"; },
      [](const Ref<cluster::Alloc>&) -> std::string_view { return "Allocations"; },
      [](const Ref<cluster::Deployment>&) -> std::string_view { return "Deployments"; },
      [](const Ref<cluster::SetRecord>&) -> std::string_view { return "Job sets"; },
      [](const Ref<cluster::NodeRecord>&) -> std::string_view { return "Nodes"; },
      [](const Ref<cluster::Zone>&) -> std::string_view { return "Zones"; },
      [](const Ref<cluster::Scope>&) -> std::string_view { return "Namespaces and node pools"; },
      [](const Ref<cluster::Settings>&) -> std::string_view { return "Scheduler settings"; },
      [](const Ref<cluster::SealedVariable>&) -> std::string_view { return "Variables"; },
      [](const Ref<cluster::Policy>&) -> std::string_view { return "ACL policies"; },
      [](const Ref<cluster::Token>&) -> std::string_view { return "ACL tokens"; },
      [](const Ref<cluster::AclRole>&) -> std::string_view { return "ACL roles"; },
      [](const Ref<cluster::AuthMethod>&) -> std::string_view { return "Auth methods"; },
      [](const Ref<cluster::BindingRule>&) -> std::string_view { return "Binding rules"; },
      [](const Ref<cluster::RootKey>&) -> std::string_view { return "Root keys"; },
      [](const Ref<cluster::Restoration>&) -> std::string_view { return "Restores"; },
      [](const Ref<cluster::ReportedAlloc>&) -> std::string_view {
        return "Allocations that only nodes know";
      });
}

Result<server::Snapshot> read_named(const std::string& name, std::string_view bytes) {
  Result<server::Snapshot> snapshot = server::read_snapshot(bytes);
  return snapshot ? snapshot : invalid("{}: {}", name, snapshot.error().message);
}

ExitCode save(const Invocation& invocation) {
  const std::string file = invocation.argument(0);
  const net::Response answer =
      TRY(TRY(Session::open(invocation))
              .download("operator/snapshot", {{"stale", invocation.value("stale")}}));
  const server::Snapshot snapshot = TRY(read_named("what the server sent", answer.body));
  TRY(os::write_file_durably(std::filesystem::absolute(file), answer.body));
  print("State file written to {}, at index {}\n", file, snapshot.counters.index);
  return 0;
}

ExitCode inspect_snapshot(const Invocation& invocation) {
  const std::string bytes = TRY(os::read_file(invocation.argument(0), server::kMaxSnapshotSize));
  const server::Snapshot snapshot = TRY(read_named(invocation.argument(0), bytes));
  std::map<std::string_view, std::int64_t> counts;
  for (const cluster::Record& record : snapshot.records) ++counts[kind_of(record)];
  const cluster::Counters& counters = snapshot.counters;
  const Json facts{{"SavedAt", format_instant(snapshot.saved_at)},
                   {"SavedBy", snapshot.saved_by},
                   {"Cluster", counters.cluster.text()},
                   {"Index", counters.index},
                   {"Size", bytes.size()},
                   {"KeyFingerprint", counters.key_fingerprint},
                   {"Records", JsonObject(counts.begin(), counts.end())}};
  if (invocation.on("json")) return print_json(facts);
  print_fields("", {{"Saved", format_time(snapshot.saved_at)},
                    {"By Drover", snapshot.saved_by},
                    {"Cluster", counters.cluster.text()},
                    {"Index", cell(counters.index)},
                    {"Size", format_bytes(static_cast<double>(bytes.size()))},
                    {"Variables key", counters.key_fingerprint}});
  Rows rows{{"Kind", "Count"}};
  for (const auto& [kind, count] : counts)
    rows.push_back({std::string(kind), std::to_string(count)});
  print_table("Records", rows);
  return 0;
}

void print_stops(std::string_view title, const types::RestoreStatus& status) {
  Rows rows{{"ID", "Namespace", "Name", "Node", "Cause"}};
  for (const types::RestoreStop& stop : status.Stops)
    rows.push_back({id_cell(stop.ID, false), stop.Namespace, stop.Name, stop.NodeName,
                    stop.Cause == "unknown" ? "it is newer than the restored state" : stop.Cause});
  if (rows.size() > 1) print_table(title, rows);
}

// Each key of the type is a column.
template <class T>
void print_list(std::string_view title, const std::vector<T>& items) {
  Rows rows(items.size() + 1);
  T::for_each_key([&](std::string_view key, std::string T::* member) {
    rows[0].emplace_back(key);
    for (std::size_t i = 0; i < items.size(); ++i) rows[i + 1].push_back(items[i].*member);
  });
  if (!items.empty()) print_table(title, rows);
}

bool awaits_operator(const types::RestoreStatus& status) {
  return status.Held || status.NodesWaiting > 0;
}

bool changes_nothing(const types::RestoreStatus& status) {
  return status.Stops.empty() && status.Starts.empty() && status.Tokens.empty() &&
         status.Policies.empty() && status.Variables.empty() && status.SignIn.empty();
}

int report(const types::RestoreStatus& status) {
  if (!awaits_operator(status)) {
    print("Nothing is held.\n");
    return 0;
  }
  print("{}: {} waiting, and {} yet to report.\n",
        status.Held ? "The cluster is held, and nothing starts or stops"
                    : "Some nodes have work that the restored state lacks, and get no orders",
        count_of(status.NodesWaiting, "node"), status.NodesUnheard);
  print_stops("Going on would stop", status);
  print_list("Going on would start", status.Starts);
  print_list("Tokens that would come back", status.Tokens);
  print_list("Policies that would go back", status.Policies);
  print_list("Variables that would go back", status.Variables);
  print_list("Roles, auth methods and binding rules that would go back", status.SignIn);
  if (status.Held && changes_nothing(status))
    print(
        "\nIt goes on by itself if, once the nodes have had time to report, that changes nothing.");
  print("\nTo go on now: drover operator snapshot confirm\nOr restore a newer snapshot.\n");
  return 0;
}

ExitCode restore_status(const Invocation& invocation) {
  const Json answer = TRY(TRY(Session::open(invocation)).get("operator/snapshot/status"));
  return invocation.on("json") ? print_json(answer)
                               : report(from_json<types::RestoreStatus>(answer));
}

ExitCode restore(const Invocation& invocation) {
  constexpr Duration kForNodes = 10s;
  const std::string bytes = TRY(os::read_file(invocation.argument(0), server::kMaxSnapshotSize));
  const server::Snapshot snapshot = TRY(read_named(invocation.argument(0), bytes));
  Session session = TRY(Session::open(invocation));
  TRY(session.put_text("operator/snapshot", bytes,
                       {{"discard_variables", invocation.on("discard-variables") ? "true" : ""}}));
  print("Snapshot Restored, to the state of {}\n", format_time(snapshot.saved_at));
  print("Waiting up to {} for the nodes to report\n", format_duration(kForNodes));
  for (const Duration end = os::time_since_boot() + kForNodes;;
       std::this_thread::sleep_for(250ms)) {
    const auto answer = session.get<types::RestoreStatus>("operator/snapshot/status");
    const bool is_late = os::time_since_boot() >= end;
    if (answer &&
        (is_late || !answer->Held || (answer->NodesUnheard == 0 && !changes_nothing(*answer))))
      return report(*answer);
    if (!answer && (is_late || answer.error().code != Error::Code::kUnavailable)) {
      print(
          "The cluster may be held ({}). With a token that the snapshot has, run: drover operator "
          "snapshot status\n",
          answer.error().message);
      return 0;
    }
  }
}

ExitCode confirm(const Invocation& invocation) {
  print_stops("Stopping",
              TRY(TRY(Session::open(invocation))
                      .put<types::RestoreStatus>("operator/snapshot/confirm", JsonObject{})));
  print("The restore is confirmed.\n");
  return 0;
}

}  // namespace

Commands backup_commands() {
  return {
      {"operator snapshot save",
       "FILE",
       "Save the cluster's whole state",
       "Variables are in it sealed, and their key is not: back that up apart.",
       {{"stale", "", "Let a follower answer, as it can with no leader or etcd."}},
       save},
      {"operator snapshot inspect",
       "FILE",
       "Check a snapshot, and say what it holds",
       "",
       {json_flag()},
       inspect_snapshot,
       false},
      {"operator snapshot restore",
       "FILE",
       "Put a snapshot in the place of the cluster's whole state",
       "Whatever that would stop, start or bring back is listed, and the cluster is held until you "
       "confirm.",
       {{"discard-variables", "", "Leave out the variables that this server's key does not open."}},
       restore},
      {"operator snapshot status",
       "",
       "Say what a restore would stop, start or bring back",
       "",
       {json_flag()},
       restore_status},
      {"operator snapshot confirm", "", "Let a restore go on, whatever it does", "", {}, confirm}};
}

}  // namespace drover::cli
