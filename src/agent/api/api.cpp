#include "agent/api/api.h"

#include <algorithm>

#include "agent/api/dispatch.h"
#include "agent/api/routes/routes.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

// ACLs may be off, so a browser must never be usable as a way in. Origin or Sec-Fetch-Site reveals
// a page from another origin. Host reveals a page that has pointed its own name at this machine
// (DNS rebinding), and such a page has neither a token nor a certificate for that name.
Status check_origin(const net::Request& request, const Agent& agent) {
  const Identity& identity = agent.identity;
  const std::string* host = lookup(request.headers, "host");
  const bool rests_on_token =
      agent.has_acls() && !secret_in(request).empty() && request.url.path != "/v1/acl/bootstrap";
  if (host != nullptr && !identity.speaks_https && !rests_on_token) {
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
       (host == nullptr ||
        !equal_ignoring_case(*origin, (identity.speaks_https ? "https://" : "http://") + *host))) ||
      (site != nullptr && *site != "same-origin" && *site != "none")) {
    return fail(Error::Code::kForbidden, "requests from a web page on another Origin are refused");
  }
  return {};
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
  if (verb == Verb::kWrite || verb == Verb::kQuestion) return method == "PUT" || method == "POST";
  return method == (verb == Verb::kDelete ? "DELETE" : "GET");
}

struct Match {
  const Route* route = nullptr;
  std::string subject;
  bool is_known_path = false;
};

Match find_route(const net::Request& request) {
  Match found;
  std::string_view pattern;
  for (const Route& route : all_routes()) {
    if (found.is_known_path && route.pattern != pattern) continue;
    std::optional<std::string> subject = match_pattern(route.pattern, request.url.path);
    if (!subject) continue;
    pattern = route.pattern;
    found = {allows(route.verb, request.method) ? &route : found.route, *std::move(subject), true};
  }
  return found;
}

}  // namespace

const Routes& all_routes() {
  static const Routes kRoutes = [] {
    Routes all;
    for (const auto part :
         {job_write_routes, job_check_routes,  launch_routes,      job_read_routes,
          job_tag_routes,   action_routes,     scaling_routes,     monitor_routes,
          job_set_routes,   record_routes,     deployment_routes,  service_routes,
          variable_routes,  node_routes,       scope_routes,       event_routes,
          why_routes,       disruption_routes, cluster_routes,     agent_routes,
          client_routes,    file_routes,       usage_routes,       exec_routes,
          disk_routes,      acl_routes,        server_routes,      backup_routes,
          search_routes,    overview_routes,   map_routes,         metrics_routes,
          page_routes,      role_routes,       auth_method_routes, login_routes,
          keyring_routes}) {
      std::ranges::copy(part(), std::back_inserter(all));
    }
    // The most specific pattern is tried first.
    std::ranges::sort(all, std::greater(), [](const Route& route) {
      return std::pair(route.pattern.find('*'), route.pattern.size());
    });
    return all;
  }();
  return kRoutes;
}

void serve(Agent& agent, Sender sender, net::Request request,
           std::shared_ptr<net::Exchange> exchange) {
  log::debug("{} {}", request.method, quote(request.url.path));
  const bool is_from_user = sender.kind == Sender::Kind::kUser;
  if (is_from_user)
    std::erase_if(request.headers,
                  [](const auto& header) { return header.first.starts_with(kInternalHeaders); });
  if (sender.is_task) {
    if (secret_in(request).empty()) {
      exchange->reply(net::refusal(401, "the task API needs a token"));
      return;
    }
    request.headers[kTaskHeader] = "1";
  }
  Match found = find_route(request);
  // The web page is static and reveals nothing, so a link from any origin may lead to it.
  const bool is_page = found.route != nullptr && !found.route->pattern.starts_with("/v1/");
  const Status is_safe =
      is_from_user && !is_page && !sender.is_task ? check_origin(request, agent) : Status();
  if (found.route == nullptr) {
    const std::string unknown =
        fmt::format("the route {} is unknown, or not supported yet", quote(request.url.path));
    const net::Response refusal =
        found.is_known_path ? net::refusal(405, "Invalid method") : net::refusal(404, unknown);
    exchange->reply(is_safe ? refusal : net::refusal(403, is_safe.error().message));
    return;
  }
  if (agent.queue.is_full()) {
    exchange->reply(
        net::try_again(503, fmt::format("this agent is overloaded: requests are waiting over {}",
                                        format_duration(RequestQueue::kLongestWait))));
    return;
  }
  const auto call =
      std::make_shared<Call>(agent, *found.route, std::move(sender), std::move(request),
                             std::move(exchange), std::move(found.subject));
  if (is_safe) {
    dispatch(call);
  } else {
    call->refuse(is_safe.error());
  }
}

// Only a server accepts a body as large as a snapshot, and only from a caller who may restore one.
std::size_t largest_body(const Agent& agent, const net::Request& request) {
  if (request.url.path != "/v1/operator/snapshot" || agent.server == nullptr)
    return net::kMaxBodySize;
  if (!agent.has_acls()) return server::kMaxSnapshotSize;
  const auto credential = agent.server->readable().and_then([&] {
    return cluster::credential_for(agent.server->state(), secret_in(request), os::wall_time());
  });
  return credential && credential->access.is_management() ? server::kMaxSnapshotSize
                                                          : net::kMaxBodySize;
}

}  // namespace drover::api
