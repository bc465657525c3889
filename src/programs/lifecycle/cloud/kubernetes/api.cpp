#include "programs/lifecycle/cloud/kubernetes/api.h"

#include "io/os/spawn.h"
#include "programs/cloud/clock.h"

namespace drover::cloud::kubernetes {
namespace {

Result<Json> run_plugin(os::Program program) {
  const std::string name = "the exec plugin " + quote(program.arguments[0]);
  const Result<std::string> text = os::output_of(std::move(program), {30s, &aborted()});
  if (!text) return unavailable("{}: {}", name, text.error().message);
  Json status = at(parse_json(*text).value_or(nullptr), "status");
  if (text_at(status, "token").empty() && text_at(status, "clientKeyData").empty())
    return unavailable("{} printed no token or client certificate", name);
  return status;
}

}  // namespace

Failure error_of(const std::string& what, const net::Response& response) {
  const std::string message = text_at(parse_json(response.body).value_or(nullptr), "message");
  return fail(response.status == 404 ? Error::Code::kNotFound : Error::Code::kUnavailable, "{}: {}",
              what,
              message.empty() ? summary_of(response)
                              : fmt::format("HTTP {}: {}", response.status, message));
}

Result<Json> Api::plugin_credential() {
  const std::scoped_lock lock(mutex_);
  const std::optional<Instant> expiry = parse_instant(text_at(credential_, "expirationTimestamp"));
  if (credential_.is_null() || now().wall >= expiry.value_or(Instant::max()))
    credential_ = TRY(run_plugin(*access_.plugin));
  return credential_;
}

Result<net::Response> Api::request(const std::string& method, const std::string& path,
                                   const Json& body) {
  HttpRequest request{
      .method = method,
      .url = access_.server + "/api/v1/" + path,
      .headers = {{"Accept", "application/json"},
                  {"Content-Type",
                   method == "PATCH" ? "application/merge-patch+json" : "application/json"}},
      .body = to_text(body),
      .tls = access_.tls,
      .proxy = access_.proxy};
  std::string token = access_.token;
  if (!access_.token_file.empty()) token = TRY(os::read_value(access_.token_file));
  if (access_.plugin && token.empty()) {
    const Json credential = TRY(plugin_credential());
    token = text_at(credential, "token");
    if (!text_at(credential, "clientKeyData").empty()) {
      request.tls.certificate = text_at(credential, "clientCertificateData");
      request.tls.key = text_at(credential, "clientKeyData");
    }
  }
  if (!token.empty()) request.headers["Authorization"] = "Bearer " + token;
  net::Response response = TRY(send(request));
  if (const std::scoped_lock lock(mutex_); response.status == 401) credential_ = nullptr;
  return response;
}

Result<Json> Api::call(const std::string& method, const std::string& path, std::string_view kind,
                       const Json& body) {
  const net::Response response = TRY(request(method, path, body));
  Result<Json> json = parse_json(response.body);
  if (response.status / 100 == 2 && json && text_at(*json, "kind") == kind) return json;
  return error_of(method + " " + split(path, "?")[0], response);
}

Status Api::list(const std::string& path, std::string_view kind, const std::string& field_selector,
                 const std::function<void(const Json&)>& take) {
  StringMap query{{"limit", "100"}, {"fieldSelector", field_selector}};
  do {
    const Json page = TRY(call("GET", path + "?" + net::form_of(query), kind));
    if (!page.get_object().contains("items"))
      return unavailable("GET {}: the reply has no items", path);
    for (const Json& item : items_at(page, "items")) take(item);
    query["continue"] = text_at(at(page, "metadata"), "continue");
  } while (!query["continue"].empty());
  return {};
}

}  // namespace drover::cloud::kubernetes
