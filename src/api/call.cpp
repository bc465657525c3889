#include "api/call.h"

#include "base/check.h"

namespace drover::api {
namespace {

constexpr Duration kLongestWait = 5min;

int status_for(Error::Code code) {
  switch (code) {
    case Error::Code::kInvalid: return 400;
    case Error::Code::kForbidden: return 403;
    case Error::Code::kNotFound: return 404;
    case Error::Code::kUnavailable: return 503;
  }
  UNREACHABLE();
}

}  // namespace

Call::Call(Agent& agent, net::Request request, std::shared_ptr<net::Exchange> exchange,
           std::string subject)
    : agent_(agent),
      request_(std::move(request)),
      exchange_(std::move(exchange)),
      subject_(std::move(subject)) {}

Result<Uuid> Call::subject_id() const {
  if (const std::optional<Uuid> id = Uuid::parse(subject_)) return *id;
  return invalid("{} is not a UUID: it must be 36 characters", quote(subject_));
}

std::string Call::parameter(std::string_view name, std::string_view fallback) const {
  const std::string* value = lookup(request_.url.query, name);
  return value == nullptr || value->empty() ? std::string(fallback) : *value;
}

Strings Call::parameters(std::string_view name) const {
  Strings values;
  for (auto [entry, end] = request_.url.query.equal_range(name); entry != end; ++entry)
    values.push_back(entry->second);
  return values;
}

Result<bool> Call::flag(std::string_view name, bool fallback) const {
  const std::string text = parameter(name);
  if (const std::optional<bool> value = text.empty() ? fallback : parse_bool(text)) return *value;
  return invalid("Invalid {}: {} is not true or false", name, quote(text));
}

Result<std::int64_t> Call::number(std::string_view name, std::int64_t fallback) const {
  const std::string text = parameter(name);
  const std::int64_t value =
      text.empty() ? fallback : parse_integer<std::int64_t>(text).value_or(-1);
  if (value >= 0) return value;
  return invalid("Invalid {}: {} is not a whole number from 0 up", name, quote(text));
}

std::string Call::header(std::string_view lower_case_name) const {
  const std::string* value = lookup(request_.headers, lower_case_name);
  return value == nullptr ? "" : *value;
}

Result<Json> Call::body() const {
  Json json = TRY(parse_json(request_.body.empty() ? "{}" : clean_text(request_.body)));
  if (!json.is_object() && !json.is_null())
    return invalid("the request body must be a JSON object");
  return json;
}

net::Response Call::response(std::string body, std::string content_type) const {
  net::Response result{200, headers_, std::move(body)};
  if (content_type == "application/json" && request_.url.query.contains("pretty")) {
    if (const Result<Json> json = parse_json(result.body))
      result.body = to_indented_text(*json) + "\n";
  }
  result.headers["Content-Type"] = std::move(content_type);
  result.headers["X-Content-Type-Options"] = "nosniff";  // A task's file must never run as a page.
  return result;
}

void Call::reply(std::string json, int status) {
  net::Response answer = response(std::move(json));
  answer.status = status;
  exchange_->reply(std::move(answer));
}

void Call::refuse(const Error& error) {
  net::Response refusal = response(error.message, "text/plain; charset=utf-8");
  refusal.status = status_for(error.code);
  exchange_->reply(std::move(refusal));
}

void Call::reply_durably(Result<std::string> json, int status) {
  headers_.try_emplace("X-Nomad-Index", std::to_string(state().counters().index));
  server().host().when_durable(
      [self = shared_from_this(), json = std::move(json), status](bool durable) mutable {
        if (!durable) json = self->server().health().map([] { return std::string(); });
        json ? self->reply(*std::move(json), status) : self->refuse(json.error());
      });
}

void Call::answer_query(model::Index index, const Render& render) {
  timeout_.reset();
  set_header("X-Nomad-Index", std::to_string(index));
  set_header("X-Nomad-LastContact", "0");
  set_header("X-Nomad-KnownLeader", "true");
  JsonWriter out;
  reply_durably(render(out).map([&] { return out.take(); }));
}

Status Call::query(cluster::Table table, Render render) {
  return query([this, table] { return state().last_change(table); }, std::move(render));
}

Status Call::query(IndexOf index_of, Render render) {
  const std::optional<model::Index> seen = parse_integer<model::Index>(parameter("index", "0"));
  if (!seen) return invalid("Invalid index");
  const Duration asked = parse_duration(parameter("wait", "0")).value_or(-1s);
  if (asked < 0s) return invalid("Invalid wait time");
  if (const model::Index index = index_of(); index > *seen) {
    answer_query(index, render);
    return {};
  }
  server::Server& server = *agent_.server;
  // The watch is what keeps this call alive.
  const auto watch = server.watch([self = shared_from_this(), seen = *seen, index_of, render] {
    if (const Status& health = self->server().health(); !health) {
      self->refuse(health.error());
      return true;
    }
    const model::Index index = index_of();
    if (index > seen) self->answer_query(index, render);
    return index > seen;
  });
  exchange_->on_hangup([&server, watch] { server.unwatch(watch); });
  timeout_.emplace(agent_.loop)
      .after(asked == 0s ? kLongestWait : std::min(asked, kLongestWait),
             [this, watch, index_of = std::move(index_of), render = std::move(render)] {
               const auto self = shared_from_this();
               agent_.server->unwatch(watch);
               answer_query(index_of(), render);
             });
  return {};
}

}  // namespace drover::api
