#include "programs/cli/session.h"

#include <algorithm>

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

Result<net::Response> Session::request(std::string_view method, const std::string& path,
                                       const StringMap& query, std::string_view body,
                                       const net::BodySink& sink) const {
  net::Response response = TRY(agents_.fetch(
      {std::string(method), target_of(path, query), {}, headers_, std::string(body)}, sink));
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

Result<Json> Session::get(const std::string& path, const StringMap& query) {
  return exchange("GET", path, query, "");
}

Result<Json> Session::put(const std::string& path, const Json& body, const StringMap& query) {
  return exchange("PUT", path, query, to_text(body));
}

Result<Json> Session::remove(const std::string& path, const StringMap& query) {
  return exchange("DELETE", path, query, "");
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

Result<Json> Session::await(const std::string& path, const std::function<bool(const Json&)>& done) {
  Json value = TRY(get(path));
  while (!done(value)) value = TRY(get(path, {{"index", last_index()}, {"wait", "1s"}}));
  return value;
}

std::string Session::hint_for(std::string_view kind, const std::string& name) const {
  if (kind == "node") return "";  // That may be its name.
  const Json found = Session(*this).get("find/" + net::percent_encode(name)).value_or(nullptr);
  for (const Json& each : items_of(found)) {
    if (text_at(each, "Kind") != "job" || text_at(each, "ID") != name) continue;
    if (kind == "job")
      return fmt::format(". There is one in the namespace {}", quote(text_at(each, "Namespace")));
    return ". That is a job: see " +
           model::remedy("job status", {name}, text_at(each, "Namespace"));
  }
  if (kind != "job") return "";
  const Json jobs = Session(*this).get("jobs", {{"per_page", "1000"}}).value_or(nullptr);
  Strings names;
  for (const Json& job : items_of(jobs)) names.push_back(text_at(job, "ID"));
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? "" : "." + hint;
}

Result<std::string> Session::find(const std::string& list, std::string_view kind,
                                  const std::string& prefix, std::string_view label) {
  if (prefix.empty()) return invalid("the {} id must not be empty", kind);
  const Json matches = TRY(get(list, {{"prefix", prefix}, {"per_page", "20"}}));
  const std::span<const Json> items = items_of(matches);
  if (items.empty())
    return not_found("No {}(s) with prefix or ID {} found{}", kind, quote(prefix),
                     hint_for(kind, prefix));
  const auto id_of = [](const Json& item) { return text_at(item, "ID"); };
  if (items.size() == 1 || std::ranges::count(items, prefix, id_of) == 1) {
    const Json& found = items.size() == 1 ? items[0] : *std::ranges::find(items, prefix, id_of);
    use_namespace_of(found);
    return id_of(found);
  }
  std::string candidates;
  for (const Json& item : items)
    candidates +=
        fmt::format("\n  {}  {}", id_of(item),
                    text_at(item, spans_namespaces() && kind == "job" ? "Namespace" : label));
  return invalid("Prefix {} matched multiple {}s:{}", quote(prefix), kind, candidates);
}

Result<std::string> Session::find_job(const std::string& prefix) {
  Result<std::string> id = find("jobs", "job", prefix, "Status");
  // A token that may only dispatch or scale cannot look a prefix up, but may give the whole id.
  if (!id && id.error().code == Error::Code::kForbidden && !spans_namespaces()) return prefix;
  return id;
}
Result<std::string> Session::find_alloc(const std::string& prefix) {
  return find("allocations", "allocation", prefix, "Name");
}
Result<std::string> Session::find_eval(const std::string& prefix) {
  return find("evaluations", "evaluation", prefix, "JobID");
}
Result<std::string> Session::find_deployment(const std::string& prefix) {
  return find("deployments", "deployment", prefix, "JobID");
}
// A short name such as "db1" may also begin another node's id. Then the name wins.
Result<std::string> Session::find_node(const std::string& prefix) {
  constexpr std::size_t kShortIdSize = 8;
  Result<std::string> by_id = find("nodes", "node", prefix, "Name");
  const bool may_be_name =
      by_id ? prefix.size() < kShortIdSize : by_id.error().code != Error::Code::kUnavailable;
  if (prefix.empty() || !may_be_name) return by_id;
  const Json named = TRY(get("nodes", {{"filter", "Name == " + to_text(Json(prefix))}}));
  if (items_of(named).size() > 1)
    return invalid("{} nodes are named {}, so give an id", items_of(named).size(), quote(prefix));
  return items_of(named).empty() ? by_id : text_at(named.at(0), "ID");
}

Result<std::string> Session::own_node() {
  std::string id = text_at(at(at(TRY(get("agent/self")), "stats"), "client"), "node_id");
  if (id.empty()) return invalid("the agent is not a client, so it has no node");
  return id;
}

void Session::use_namespace_of(const Json& object) {
  if (std::string name = text_at(object, "Namespace"); !name.empty())
    scope_["namespace"] = std::move(name);
}

std::string job_path(std::string_view id, std::string_view rest) {
  return "job/" + net::percent_encode(id).append(rest);
}

}  // namespace drover::cli
