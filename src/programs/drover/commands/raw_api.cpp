// operator api and monitor, which pass on what an agent sends.
#include <sys/stat.h>
#include <unistd.h>

#include "io/os/files.h"
#include "model/reason.h"
#include "programs/cli/output.h"
#include "programs/drover/alloc_access.h"

namespace drover::cli {

namespace {

// Only a pipe or a file counts as a body.
bool has_body_on_input() {
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISREG(status.st_mode));
}

Result<net::Request> request_in(const Invocation& invocation, const Session& session,
                                const std::string& path) {
  net::Request request{invocation.value("X", has_body_on_input() ? "POST" : "GET"), path};
  for (const std::string& header : invocation.values("H")) {
    const std::size_t colon = header.find(':');
    if (colon == 0 || colon == std::string::npos)
      return invalid("write a header as 'NAME: VALUE', not {}", quote(header));
    request.headers[std::string(trim(header.substr(0, colon)))] = trim(header.substr(colon + 1));
  }
  const Strings scope = split(session.target_of("", {{"filter", invocation.value("filter")}}), "?");
  for (const std::string& pair : scope.size() > 1 ? split(scope[1], "&") : Strings{}) {
    const std::string name = split(pair, "=")[0] + "=";
    if (!contains(path, "?" + name) && !contains(path, "&" + name))
      request.target += (contains(request.target, "?") ? "&" : "?") + pair;
  }
  return request;
}

// The token is left to the shell, so that the command can be shown to others.
void print_as_curl(const net::Request& request, const Session& session) {
  Strings words{"curl"};
  if (request.method != "GET") words.push_back("-X " + model::shell_word(request.method));
  for (const auto& [name, value] : request.headers)
    words.push_back("-H " + model::shell_word(fmt::format("{}: {}", name, value)));
  if (session.headers().contains("X-Nomad-Token"))
    words.emplace_back(R"(-H "X-Nomad-Token: ${NOMAD_TOKEN}")");
  if (has_body_on_input()) words.emplace_back("--data-binary @-");
  words.push_back(model::shell_word(fmt::format(
      "{}://{}{}", session.server().scheme, net::authority_of(session.server()), request.target)));
  print("{}\n", join(words, " \\\n  "));
}

ExitCode call_api(const Invocation& given) {
  Invocation invocation = given;
  std::string path = invocation.argument(0);
  if (!path.starts_with('/')) {
    const std::string url = (contains(path, "://") ? "" : "http://") + path;
    const std::size_t slash = url.find('/', url.find("://") + 3);
    if (slash == std::string::npos || path.starts_with("v1/"))
      return invalid("give a path such as /v1/jobs, or a URL");
    invocation.set("address", url.substr(0, slash));
    path = url.substr(slash);
  }
  const Session session = TRY(Session::open(invocation));
  net::Request request = TRY(request_in(invocation, session, path));
  if (invocation.on("dryrun")) {
    print_as_curl(request, session);
    return 0;
  }
  if (has_body_on_input()) request.body = TRY(os::read_input("-", std::numeric_limits<int>::max()));
  if (invocation.on("verbose")) complain("> {} {}\n", request.method, request.target);
  const net::Response response = TRY(
      session.send(std::move(request), [](std::string_view bytes) { write_log(stdout, bytes); }));
  if (invocation.on("verbose")) complain("< {}\n", response.status);
  for (const auto& [name, value] : invocation.on("verbose") ? response.headers : StringMap{})
    complain("< {}: {}\n", name, value);
  write_log(stdout, response.body);
  return 0;
}

ExitCode follow_agent_log(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string node =
      invocation.given("node-id") ? TRY(session.find_node(invocation.value("node-id"))) : "";
  TRY(read_frames(
      session, "agent/monitor",
      {{"log_level", invocation.value("log-level")},
       {"log_json", invocation.value("json")},
       {"node_id", node},
       {"server_id", invocation.value("server-id")}},
      [](const types::FileFrame&, std::string_view lines) { write_log(stdout, lines); }));
  return 0;
}

}  // namespace

Commands raw_api_commands() {
  return {{"operator api",
           "PATH",
           "Call the HTTP API, with the usual address, token and certificates",
           "PATH is as in /v1/jobs, or a URL. Input from a pipe or a file is the body. It exits "
           "0\nwhatever the answer's status is, as curl does.",
           {{"X", "METHOD", "Default: GET, or POST with a body."},
            {"H", "'NAME: VALUE'", "A header. May repeat."},
            {"filter", "EXPRESSION", "List only what matches."},
            {"dryrun", "", "Print a curl command, and send nothing."},
            {"verbose", "", "Print the status and the headers on standard error."}},
           call_api},
          {"monitor",
           "",
           "Follow an agent's log",
           "It shows what is logged from now on, whatever the agent's own log_level is.",
           {{"log-level", "LEVEL", "trace, debug, info, warn or error. Default: info."},
            {"json", "", "Print each line as an object."},
            {"node-id", "NODE", "That node's log."},
            {"server-id", "leader", "The leader's log."}},
           follow_agent_log}};
}

}  // namespace drover::cli
