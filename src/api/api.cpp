#include "api/api.h"

#include <algorithm>

#include "api/routes.h"
#include "os/log.h"

namespace drover::api {
namespace {

// There is no access control yet, so a browser must never be usable as a way in. A page on another
// origin gives itself away by Origin or Sec-Fetch-Site; one that has pointed its own name at this
// machine (DNS rebinding) does so by Host.
Status check_origin(const net::Request& request, const Identity& identity) {
  const std::string* host = lookup(request.headers, "host");
  if (host != nullptr) {
    const Result<net::Url> url = net::parse_url("http://" + ascii_lower(*host));
    const bool is_ours = url && (url->host_is_address || url->host == "localhost" ||
                                 std::ranges::count(identity.host_names, url->host) > 0);
    if (!is_ours || contains(*host, "@")) {
      return fail(Error::Code::kForbidden,
                  "the Host {} is not a name of this agent; use its address, or set advertise.http",
                  quote(*host));
    }
  }
  const std::string* origin = lookup(request.headers, "origin");
  const std::string* site = lookup(request.headers, "sec-fetch-site");
  if ((origin != nullptr &&
       (host == nullptr || !equal_ignoring_case(*origin, "http://" + *host))) ||
      (site != nullptr && *site != "same-origin" && *site != "none")) {
    return fail(Error::Code::kForbidden, "requests from a web page on another Origin are refused");
  }
  return {};
}

const Routes& all_routes() {
  static const Routes kRoutes = [] {
    Routes all;
    for (const auto part :
         {job_write_routes,  launch_routes,  job_read_routes,   job_set_routes, record_routes,
          deployment_routes, service_routes, variable_routes,   node_routes,    scope_routes,
          event_routes,      why_routes,     disruption_routes, cluster_routes, agent_routes,
          client_routes,     file_routes,    usage_routes,      exec_routes,    snapshot_routes}) {
      std::ranges::copy(part(), std::back_inserter(all));
    }
    // The most specific first.
    std::ranges::sort(all, std::greater(), [](const Route& route) {
      return std::pair(route.pattern.find('*'), route.pattern.size());
    });
    return all;
  }();
  return kRoutes;
}

std::optional<std::string> match_pattern(std::string_view pattern, std::string_view path) {
  const std::size_t star = pattern.find('*');
  if (star == std::string::npos) return pattern == path ? std::optional("") : std::nullopt;
  if (path.size() < pattern.size() || !path.starts_with(pattern.substr(0, star)) ||
      !path.ends_with(pattern.substr(star + 1))) {
    return std::nullopt;
  }
  return std::string(path.substr(star, path.size() - pattern.size() + 1));
}

bool allows(Verb verb, std::string_view method) {
  if (verb == Verb::kWrite) return method == "PUT" || method == "POST";
  return method == (verb == Verb::kRead ? "GET" : "DELETE");
}

Status check_region(const Call& call) {
  const std::string region = call.parameter("region", "global");
  if (region == "global" || region == call.agent().identity.region) return {};
  return invalid("No path to region {}", quote(region));
}

// The node that must answer; none if only a server can say.
Result<Uuid> node_asked_for(const Call& call, Target target) {
  const Agent& agent = call.agent();
  if (target == Target::kAllocsNode) {
    const Uuid id = TRY(call.subject_id());
    if (agent.client != nullptr && agent.client->find(id) != nullptr)
      return agent.client->node().id;
    if (agent.server == nullptr) return Uuid{};
    TRY(agent.server->health());
    const auto alloc = call.state().alloc(id);
    if (alloc == nullptr) return not_found("Unknown allocation {}", quote(call.subject()));
    return alloc->node;
  }
  const std::string named = call.parameter("node_id", text_at(TRY(call.body()), "NodeID"));
  if (const std::optional<Uuid> id = Uuid::parse(named)) return *id;
  if (!named.empty()) return invalid("the node id {} is not a UUID", quote(named));
  if (agent.client == nullptr) return invalid("this agent is not a client: give a node_id");
  return agent.client->node().id;
}

// Null if this agent answers.
Result<net::Relay*> next_hop(const Call& call, Target target, Sender sender) {
  const Agent& agent = call.agent();
  if (target == Target::kAgent) return nullptr;
  if (sender == Sender::kServer) {
    if (target == Target::kServer) return invalid("a node cannot answer this route");
    return nullptr;
  }
  const Uuid node = target == Target::kServer ? Uuid{} : TRY(node_asked_for(call, target));
  if (agent.client != nullptr && node == agent.client->node().id) return nullptr;
  if (agent.server == nullptr) return agent.client->relay_to_server();
  TRY(agent.server->health());
  return node ? agent.server->relay_to(node) : nullptr;
}

Status dispatch(Call& call, const Route& route, Sender sender) {
  TRY(check_region(call));
  net::Relay* relay = TRY(next_hop(call, route.target, sender));
  if (relay == nullptr) return route.handler(call);
  call.forward(*relay);
  return {};
}

}  // namespace

void serve(Agent& agent, Sender sender, net::Request request,
           std::shared_ptr<net::Exchange> exchange) {
  log::debug("{} {}", request.method, quote(request.url.path));
  Status status = sender == Sender::kUser ? check_origin(request, agent.identity) : Status();
  const Route* chosen = nullptr;
  std::string_view pattern;
  std::string subject;
  for (const Route& route : all_routes()) {
    if (!pattern.empty() && route.pattern != pattern) continue;
    std::optional<std::string> matched = match_pattern(route.pattern, request.url.path);
    if (!matched) continue;
    pattern = route.pattern;
    subject = *std::move(matched);
    if (allows(route.verb, request.method)) chosen = &route;
  }
  if (status && pattern.empty())
    status = not_found("the route {} is unknown, or not supported yet", quote(request.url.path));
  if (status && chosen == nullptr) {
    exchange->reply({405, {{"Content-Type", "text/plain"}}, "Invalid method"});
    return;
  }
  const auto call =
      std::make_shared<Call>(agent, std::move(request), std::move(exchange), std::move(subject));
  if (status && chosen != nullptr) status = dispatch(*call, *chosen, sender);
  if (status) return;
  // A refusal may rest on state too, as "job not found" does after a purge.
  agent.server != nullptr&& agent.server->health() ? call->reply_durably(Failure(status.error()))
                                                   : call->refuse(status.error());
}

}  // namespace drover::api
