#include "io/store/etcd/gateway.h"

#include "base/base64.h"
#include "base/version.h"

namespace drover::store::etcd {
namespace {

// The gateway writes 64-bit numbers as text, and leaves out what is zero or false.
std::int64_t number_in(const Json& object, std::string_view key) {
  return parse_integer<std::int64_t>(text_at(object, key)).value_or(0);
}

Result<std::string> bytes_in(const Json& object, std::string_view key) {
  if (std::optional<std::string> bytes = decode_base64(text_at(object, key)))
    return *std::move(bytes);
  return unavailable("etcd's answer is malformed");
}

}  // namespace

JsonObject Transaction::range(const std::string& key, const std::string& end) const {
  JsonObject object{{"key", encode_base64(prefix_ + key)}};
  if (!end.empty()) object["range_end"] = encode_base64(prefix_ + end);
  return object;
}

Transaction& Transaction::if_created(const std::string& key, std::int64_t revision) {
  conditions_.push_back(JsonObject{{"key", encode_base64(prefix_ + key)},
                                   {"target", "CREATE"},
                                   {"create_revision", std::to_string(revision)}});
  return *this;
}

Transaction& Transaction::if_version(const std::string& key, std::int64_t version) {
  conditions_.push_back(JsonObject{{"key", encode_base64(prefix_ + key)},
                                   {"target", "VERSION"},
                                   {"version", std::to_string(version)}});
  return *this;
}

Transaction& Transaction::put(const std::string& key, std::string_view value, std::int64_t lease) {
  JsonObject request = range(key, "");
  request["value"] = encode_base64(value);
  request["lease"] = std::to_string(lease);
  writes_.push_back(JsonObject{{"request_put", std::move(request)}});
  return *this;
}

Transaction& Transaction::erase(const std::string& key, const std::string& end) {
  writes_.push_back(JsonObject{{"request_delete_range", range(key, end)}});
  return *this;
}

Transaction& Transaction::get(const std::string& key, const std::string& end) {
  reads_.push_back(JsonObject{{"request_range", range(key, end)}});
  return *this;
}

Json Transaction::json() const {
  JsonArray success = writes_;
  success.insert(success.end(), reads_.begin(), reads_.end());
  return JsonObject{{"compare", conditions_}, {"success", std::move(success)}, {"failure", reads_}};
}

Result<net::Response> Gateway::exchange(const net::Request& request) {
  if (!wire_) wire_ = TRY(net::connect_to(settings_.endpoints[current_], patience_, settings_.tls));
  Result<net::Response> response = net::fetch_over(*wire_, request, patience_);
  if (!response) wire_.reset();
  return response;
}

Result<std::string> Gateway::version() {
  const net::Response response =
      TRY(exchange({.method = "GET", .target = "/version", .headers = {{"Host", member()}}}));
  std::string text = text_at(parse_json(response.body).value_or(nullptr), "etcdserver");
  if (text.empty()) return unavailable("it names no version");
  return text;
}

Result<Json> Gateway::ask_current(const net::Request& request) {
  const net::Response response = TRY(exchange(request));
  Json json = parse_json(response.body).value_or(nullptr);
  // The reply to a keep-alive is a stream with one result.
  if (at(json, "result").is_object()) json = Json(at(json, "result"));
  if (response.status == 200 && at(json, "header").is_object()) return json;
  const Json& error = at(json, "error").is_object() ? at(json, "error") : json;
  const std::string message = text_at(error, "message");
  if (const Result<std::string> running =
          message.empty() && response.status == 404 ? version() : unavailable("");
      running && version_meets(*running, ">= 3.4", Versioning::kLoose) == true)
    return unavailable(
        "etcd {} has its JSON gateway off: set enable-grpc-gateway to true, which a configuration "
        "file must do itself",
        *running);
  if (message.empty())
    return unavailable("HTTP {}, and no answer of etcd 3.4 or newer: {}", response.status,
                       quote(trim(response.body)));
  return fail(response.status == 404 ? Error::Code::kNotFound : Error::Code::kUnavailable, "{}",
              message);
}

Result<Json> Gateway::call(const std::string& path, const Json& body) {
  net::Request request{.method = "POST", .target = "/v3/" + path, .body = to_text(body)};
  // Without this header, a member that is cut off from the others would keep the request waiting.
  request.headers["Grpc-Metadata-hasleader"] = "true";
  Strings troubles;
  // A connection that was kept may simply have been closed since.
  for (std::size_t left = settings_.endpoints.size() + (wire_ ? 1 : 0); left > 0; --left) {
    request.headers["Host"] = member();
    Result<Json> answer = ask_current(request);
    if (answer || answer.error().code == Error::Code::kNotFound) return answer;
    troubles.push_back(fmt::format("{}: {}", request.headers["Host"], answer.error().message));
    wire_.reset();
    current_ = (current_ + 1) % settings_.endpoints.size();
  }
  troubles.erase(troubles.begin(), troubles.end() - std::ssize(settings_.endpoints));
  std::ranges::sort(troubles);
  return unavailable("etcd at {}", join(troubles, "; at "));
}

Status Gateway::add_pairs(const Json& range, Pairs& pairs) const {
  for (const Json& pair : items_at(range, "kvs")) {
    pairs.push_back({TRY(bytes_in(pair, "key")).erase(0, settings_.prefix.size()),
                     TRY(bytes_in(pair, "value")), number_in(pair, "create_revision"),
                     number_in(pair, "version"), number_in(pair, "lease")});
  }
  return {};
}

// Some versions of etcd crash if a transaction that only reads is cancelled, which any timeout here
// would do. Plain reads are safe, and those after the first ask for its revision.
Result<Gateway::Outcome> Gateway::read(const JsonArray& ranges) {
  Outcome outcome{true, 0, {}};
  for (const Json& each : ranges) {
    JsonObject range = fields_at(each, "request_range");
    range["revision"] = std::to_string(outcome.revision);
    const Json answer = TRY(call("kv/range", range));
    if (outcome.revision == 0) outcome.revision = number_in(at(answer, "header"), "revision");
    TRY(add_pairs(answer, outcome.pairs));
  }
  return outcome;
}

Result<Gateway::Outcome> Gateway::run(const Transaction& transaction) {
  if (transaction.only_reads()) return read(transaction.reads());
  const Json answer = TRY(call("kv/txn", transaction.json()));
  Outcome outcome{flag_at(answer, "succeeded"), number_in(at(answer, "header"), "revision"), {}};
  for (const Json& response : items_at(answer, "responses"))
    TRY(add_pairs(at(response, "response_range"), outcome.pairs));
  return outcome;
}

Status Gateway::compact(std::int64_t revision) {
  TRY(call("kv/compaction", JsonObject{{"revision", std::to_string(revision)}}));
  return {};
}

Result<std::int64_t> Gateway::grant_lease() {
  return number_in(TRY(call("lease/grant", JsonObject{{"TTL", settings_.lease_ttl / 1s}})), "ID");
}

Result<bool> Gateway::renew_lease(std::int64_t lease) {
  return number_in(TRY(call("lease/keepalive", JsonObject{{"ID", std::to_string(lease)}})), "TTL") >
         0;
}

Status Gateway::revoke_lease(std::int64_t lease) {
  const Result<Json> answer = call("lease/revoke", JsonObject{{"ID", std::to_string(lease)}});
  if (answer || answer.error().code == Error::Code::kNotFound) return {};
  return Failure(answer.error());
}

}  // namespace drover::store::etcd
