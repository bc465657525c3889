#include "programs/cli/session.h"

#include <algorithm>

#include "agent/api/types/agents.h"
#include "agent/api/types/allocs.h"
#include "agent/api/types/deployments.h"
#include "agent/api/types/evals.h"
#include "agent/api/types/overview.h"
#include "model/reason.h"
#include "programs/cli/output.h"

namespace drover::cli {

Result<Session> Session::open(const Invocation& invocation) {
  Session session;
  session.agents_ = TRY(Agents::of(invocation));
  session.verbose_ = invocation.on("verbose");
  if (const std::string token = api_setting(invocation, "token", "TOKEN"); !token.empty())
    session.headers_["X-Nomad-Token"] = token;
  session.scope_ = {{"namespace", api_setting(invocation, "namespace", "NAMESPACE")},
                    {"region", api_setting(invocation, "region", "REGION")}};
  return session;
}

std::string Session::target_of(const std::string& path, StringMap query) const {
  query.insert(scope_.begin(), scope_.end());
  const std::string form = net::form_of(query);
  return "/v1/" + path + (form.empty() ? "" : "?" + form);
}

Result<net::Response> Session::send(net::Request request, const net::BodySink& sink) const {
  request.headers.insert(headers_.begin(), headers_.end());
  return agents_.fetch(std::move(request), sink);
}

Result<net::Response> Session::request(std::string_view method, const std::string& path,
                                       const StringMap& query, std::string_view body,
                                       const net::BodySink& sink) const {
  net::Response response =
      TRY(send({std::string(method), target_of(path, query), {}, {}, std::string(body)}, sink));
  if (response.status == 200 || response.status == 204 || response.status == 409) return response;
  Error::Code code = response.status < 500 ? Error::Code::kInvalid : Error::Code::kUnavailable;
  if (response.status == 404) code = Error::Code::kNotFound;
  if (response.status == 403) code = Error::Code::kForbidden;
  if (response.body == "Permission denied" && !headers_.contains("X-Nomad-Token"))
    response.body += ": give a token, with -token or DROVER_TOKEN";
  return fail(
      code, "{}",
      response.body.empty() ? fmt::format("HTTP status {}", response.status) : response.body);
}

Result<Json> Session::exchange(std::string_view method, const std::string& path,
                               const StringMap& query, std::string_view body) {
  net::Response response = TRY(request(method, path, query, body));
  last_status_ = response.status;
  last_headers_ = std::move(response.headers);
  return parse_json(response.body.empty() ? "null" : response.body);
}

Status Session::stream(const std::string& path, const StringMap& query,
                       const net::BodySink& sink) const {
  TRY(request("GET", path, query, "", sink));
  return {};
}

Result<Json> Session::get_page(const std::string& path, const Invocation& invocation,
                               StringMap query) {
  query.insert({{"filter", invocation.value("filter")},
                {"per_page", invocation.value("per-page")},
                {"next_token", invocation.value("page-token")}});
  Json page = TRY(get(path, query));
  if (const std::string* token = lookup(last_headers_, "x-nomad-nexttoken")) {
    complain("There is more. For the next page, add: -page-token {}\n", quote(*token));
  }
  return page;
}

std::string Session::hint_for(std::string_view kind, const std::string& name) const {
  if (kind == "node") return "";  // The text may be the node's name.
  const auto found = from_json<std::vector<types::Match>>(
      Session(*this).get("find/" + net::percent_encode(name)).value_or(nullptr));
  for (const types::Match& each : found) {
    if (each.Kind != "job" || each.ID != name) continue;
    if (kind == "job")
      return fmt::format(". There is one in the namespace {}", quote(each.Namespace));
    return ". That is a job: see " + model::remedy("job status", {name}, each.Namespace);
  }
  if (kind != "job") return "";
  const auto jobs = from_json<std::vector<types::JobStub>>(
      Session(*this).get("jobs", {{"per_page", "1000"}}).value_or(nullptr));
  Strings names;
  for (const types::JobStub& job : jobs) names.push_back(job.ID);
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? "" : "." + hint;
}

template <class T, class Label>
Result<std::string> Session::find(const std::string& list, std::string_view kind,
                                  const std::string& prefix, Label T::* label) {
  if (prefix.empty()) return invalid("the {} id must not be empty", kind);
  const auto items = TRY(get<std::vector<T>>(list, {{"prefix", prefix}, {"per_page", "20"}}));
  if (items.empty())
    return not_found("No {}(s) with prefix or ID {} found{}", kind, quote(prefix),
                     hint_for(kind, prefix));
  if (items.size() == 1 || std::ranges::count(items, prefix, &T::ID) == 1) {
    const T& found = items.size() == 1 ? items[0] : *std::ranges::find(items, prefix, &T::ID);
    if constexpr (requires { found.Namespace; }) use_namespace(found.Namespace);
    return found.ID;
  }
  std::string candidates;
  for (const T& item : items) candidates += fmt::format("\n  {}  {}", item.ID, item.*label);
  return invalid("Prefix {} matched multiple {}s:{}", quote(prefix), kind, candidates);
}

Result<std::string> Session::find_job(const std::string& prefix) {
  Result<std::string> id = spans_namespaces()
                               ? find("jobs", "job", prefix, &types::JobStub::Namespace)
                               : find("jobs", "job", prefix, &types::JobStub::Status);
  // A token that may only dispatch or scale cannot look a prefix up, but may give the whole id.
  if (!id && id.error().code == Error::Code::kForbidden && !spans_namespaces()) return prefix;
  return id;
}
Result<std::string> Session::find_alloc(const std::string& prefix) {
  return find("allocations", "allocation", prefix, &types::AllocationStub::Name);
}
Result<std::string> Session::find_eval(const std::string& prefix) {
  return find("evaluations", "evaluation", prefix, &types::Evaluation::JobID);
}
Result<std::string> Session::find_deployment(const std::string& prefix) {
  return find("deployments", "deployment", prefix, &types::Deployment::JobID);
}
// A short name such as "db1" may also begin another node's id. Then the name wins.
Result<std::string> Session::find_node(const std::string& prefix) {
  constexpr std::size_t kShortIdSize = 8;
  Result<std::string> by_id = find("nodes", "node", prefix, &types::NodeStub::Name);
  const bool may_be_name =
      by_id ? prefix.size() < kShortIdSize : by_id.error().code != Error::Code::kUnavailable;
  if (prefix.empty() || !may_be_name) return by_id;
  const auto named = TRY(
      get<std::vector<types::NodeStub>>("nodes", {{"filter", "Name == " + to_text(Json(prefix))}}));
  if (named.size() > 1)
    return invalid("{} nodes are named {}, so give an id", named.size(), quote(prefix));
  return named.empty() ? by_id : named[0].ID;
}

Result<std::string> Session::own_node() {
  std::string id = or_empty(TRY(get<types::AgentSelf>("agent/self")).stats.client).node_id;
  if (id.empty()) return invalid("the agent is not a client, so it has no node");
  return id;
}

void Session::use_namespace(const std::string& name) {
  if (!name.empty()) scope_["namespace"] = name;
}

std::string job_path(std::string_view id, std::string_view rest) {
  return "job/" + net::percent_encode(id).append(rest);
}

}  // namespace drover::cli
