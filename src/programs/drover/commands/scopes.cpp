// Commands for namespaces and node pools.

#include "agent/api/types/scopes.h"

#include "formats/scope_file.h"
#include "io/os/files.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

struct Kind {
  std::string_view name;
  std::string_view route;  // The route of one scope. The list's route is its plural.
  Result<Json> (*read_file)(std::string, std::string_view);

  [[nodiscard]] std::string path(std::string_view scope) const {
    return fmt::format("{}/{}", route, net::percent_encode(scope));
  }
};
constexpr Kind kNamespace{"namespace", "namespace", formats::read_namespace_file};
constexpr Kind kNodePool{"node pool", "node/pool", formats::read_node_pool_file};

template <const Kind& K>
ExitCode list(const Invocation& invocation) {
  const Json reply =
      TRY(TRY(Session::open(invocation)).get_page(fmt::format("{}s", K.route), invocation));
  if (invocation.on("json")) return print_json(reply);
  const auto scopes = from_json<std::vector<types::Scope>>(reply);
  Rows rows{{"Name", "Description"}};
  for (const types::Scope& scope : scopes) rows.push_back({cell(scope.Name), scope.Description});
  print_table("", rows);
  return 0;
}

template <const Kind& K>
ExitCode show(const Invocation& invocation) {
  const Json reply = TRY(TRY(Session::open(invocation)).get(K.path(invocation.argument(0))));
  if (invocation.on("json")) return print_json(reply);
  const auto scope = from_json<types::Scope>(reply);
  print_fields("", {{"Name", cell(scope.Name)}, {"Description", scope.Description}});
  print_map("Metadata", scope.Meta);
  return 0;
}

template <const Kind& K>
ExitCode remove(const Invocation& invocation) {
  TRY(TRY(Session::open(invocation)).remove(K.path(invocation.argument(0)), {}));
  print("Successfully deleted {} {}!\n", K.name, quote(invocation.argument(0)));
  return 0;
}

ExitCode put(Session& session, const Kind& kind, const Json& scope) {
  const std::string name = from_json<types::Scope>(scope).Name;
  if (name.empty()) return invalid("the {} has no name", kind.name);
  TRY(session.put(kind.path(name), scope));
  print("Successfully applied {} {}!\n", kind.name, quote(name));
  return 0;
}

template <const Kind& K>
ExitCode apply_file(const Invocation& invocation) {
  const std::string path = invocation.argument(0);
  const std::string text = TRY(os::read_input(path));
  Session session = TRY(Session::open(invocation));
  return put(session, K,
             TRY(invocation.on("json") ? parse_json(clean_text(text)) : K.read_file(path, text)));
}

ExitCode apply_namespace(const Invocation& invocation) {
  const std::string name = invocation.argument(0);
  std::error_code absent;
  if (name == "-" || std::filesystem::is_regular_file(name, absent)) {
    if (invocation.given("description"))
      return invalid("-description cannot go with the file {}", quote(name));
    return apply_file<kNamespace>(invocation);
  }
  Session session = TRY(Session::open(invocation));
  const Result<Json> known = session.get(kNamespace.path(name));
  if (!known && known.error().code != Error::Code::kNotFound) return Failure(known.error());
  Json scope = known.value_or(JsonObject{{"Name", name}});
  if (invocation.given("description"))
    scope.as_object()["Description"] = invocation.value("description");
  return put(session, kNamespace, scope);
}

ExitCode list_nodes(const Invocation& invocation) {
  const Json reply =
      TRY(TRY(Session::open(invocation))
              .get_page(kNodePool.path(invocation.argument(0)) + "/nodes", invocation));
  if (invocation.on("json")) return print_json(reply);
  const auto nodes = from_json<std::vector<types::NodeStub>>(reply);
  print_nodes(nodes, invocation.on("verbose"));
  return 0;
}

ExitCode list_jobs(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Json reply =
      TRY(session.get_page(kNodePool.path(invocation.argument(0)) + "/jobs", invocation));
  if (invocation.on("json")) return print_json(reply);
  const auto jobs = from_json<std::vector<types::JobStub>>(reply);
  print_jobs(jobs, session.spans_namespaces());
  return 0;
}

}  // namespace

Commands scope_commands() {
  const Flag json_file{"json", "", "The file is JSON, not HCL."};
  return {
      {"namespace apply",
       "NAME|FILE",
       "Create or change a namespace",
       "FILE may be - for standard input.",
       {{"description", "TEXT", "With a NAME."}, json_file},
       apply_namespace},
      {"namespace list", "", "List namespaces", "", with_paging({json_flag()}), list<kNamespace>},
      {"namespace status", "NAME", "Show a namespace", "", {json_flag()}, show<kNamespace>},
      {"namespace delete",
       "NAME",
       "Delete a namespace",
       "All its jobs must be dead. They are purged with it.",
       {},
       remove<kNamespace>},
      {"node pool apply",
       "FILE",
       "Create or change a node pool",
       "FILE may be - for standard input.",
       {json_file},
       apply_file<kNodePool>},
      {"node pool list", "", "List node pools", "", with_paging({json_flag()}), list<kNodePool>},
      {"node pool info", "NAME", "Show a node pool", "", {json_flag()}, show<kNodePool>},
      {"node pool delete",
       "NAME",
       "Delete a node pool",
       "It must have no nodes, and all its jobs must be dead.",
       {},
       remove<kNodePool>},
      {"node pool nodes", "NAME", "List a pool's nodes", "",
       with_paging({json_flag(), verbose_flag()}), list_nodes},
      {"node pool jobs", "NAME", "List a pool's jobs", "", with_paging({json_flag()}), list_jobs}};
}

}  // namespace drover::cli
