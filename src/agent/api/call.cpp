#include "agent/api/call.h"

#include "base/check.h"

namespace drover::api {
namespace {

int status_for(Error::Code code) {
  switch (code) {
    case Error::Code::kInvalid: return 400;
    case Error::Code::kForbidden: return 403;
    case Error::Code::kNotFound: return 404;
    case Error::Code::kConflict: return 409;
    case Error::Code::kUnavailable: return 503;
  }
  UNREACHABLE();
}

}  // namespace

Call::Call(Agent& agent, const Route& route, Sender sender, net::Request request,
           std::shared_ptr<net::Exchange> exchange, std::string subject)
    : agent_(agent),
      route_(route),
      sender_(std::move(sender)),
      request_(std::move(request)),
      exchange_(std::move(exchange)),
      subject_(std::move(subject)) {}

bool Call::takes_stale() const {
  return route_.target == Target::kServer && route_.verb == Verb::kRead &&
         request_.url.query.contains("stale") && parse_bool(parameter("stale")) != false;
}

Status Call::health() const {
  if (agent_.server == nullptr) return unavailable("this agent is not a server");
  return takes_stale() ? server().readable() : server().health();
}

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

Result<Json> parse_body(const std::string& text) {
  Json json = TRY(parse_json(text.empty() ? "{}" : clean_text(text)));
  if (!json.is_object() && !json.is_null())
    return invalid("the request body must be a JSON object");
  return json;
}

Result<Json> Call::body() const {
  constexpr std::size_t kLargest = 1U << 20U;
  if (request_.body.size() > kLargest)
    return invalid("the body of this request has a limit of {} MiB", kLargest >> 20U);
  return parse_body(request_.body);
}

net::Response Call::response(std::string body, std::string content_type) const {
  net::Response result{200, headers_, std::move(body)};
  result.headers.insert(agent_.response_headers.begin(), agent_.response_headers.end());
  if (content_type == "application/json" && request_.url.query.contains("pretty") &&
      result.body.size() <= 4 * kMebibyte) {
    if (const Result<Json> json = parse_json(result.body))
      result.body = to_indented_text(*json) + "\n";
  }
  result.headers["Content-Type"] = std::move(content_type);
  result.headers["X-Content-Type-Options"] = "nosniff";  // A task's file must never run as a page.
  return result;
}

void Call::send(net::Response response) {
  write_ticket_.reset();
  if (!route_.changes() && response.status != 403) {
    exchange_->reply(std::move(response));
    return;
  }
  const auto answer = std::make_shared<net::Response>(std::move(response));
  audit(answer->status, [exchange = exchange_, answer](const Status& logged) {
    if (!logged && answer->status < 300)
      *answer = net::refusal(503, logged.error().message + "; the request has taken effect");
    exchange->reply(std::move(*answer));
  });
}

void Call::reply(std::string json, int status) {
  net::Response answer = response(std::move(json));
  answer.status = status;
  send(std::move(answer));
}

void Call::refuse(const Error& error) {
  net::Response refusal = response(error.message, "text/plain; charset=utf-8");
  refusal.status = status_for(error.code);
  // Another server may be about to lead, so tell the client to retry.
  if (refusal.status == 503 && !route_.changes() && agent_.server != nullptr &&
      server().ensemble() != nullptr && !server().health())
    refusal.headers["Retry-After"] = "1";
  send(std::move(refusal));
}

// Stopping work is one way out of an overload, so a DELETE is never turned away.
bool Call::queue_write() {
  const auto queued = static_cast<std::size_t>(agent_.write_ticket.use_count() - 1);
  if (agent_.most_queued_writes != 0 && queued >= agent_.most_queued_writes &&
      route_.verb != Verb::kDelete)
    return false;
  write_ticket_ = agent_.write_ticket;
  return true;
}

void Call::mark_for_leader(net::Request& request) const {
  request.headers[kUsersAddressHeader] = sender_.address;
  if (agent_.acl.enabled) request.headers[kGuardedHeader] = "1";
}

void Call::reply_or_refuse(Result<std::string> json) {
  if (json) {
    reply(*std::move(json));
  } else {
    refuse(json.error());
  }
}

Status Call::serve_as(std::string target) {
  net::Request other = request_;
  other.url = TRY(net::parse_url(target));
  other.target = std::move(target);
  serve(agent_, sender_, std::move(other), exchange_);
  return {};
}

void Call::forward_to_leader(net::Relay& relay) {
  mark_for_leader(request_);
  relay.ask(std::move(request_), std::move(exchange_));
}

// A node has no use for the token, and must not learn it.
void Call::forward_to_node(net::Relay& relay) {
  for (const char* name : {"x-nomad-token", "authorization", "sec-websocket-protocol"})
    request_.headers.erase(name);
  relay.ask(std::move(request_), std::move(exchange_));
}

void Call::vet(net::Relay& leader, net::Callback then) {
  net::Request question{request_.method, request_.target, {}, request_.headers};
  question.headers[kVettingHeader] = "1";
  mark_for_leader(question);
  is_audited_ = true;  // The leader writes the audit line.
  leader.ask(std::move(question), net::on_answer([self = shared_from_this(),
                                                  then = std::move(then)](net::Response answer) {
               if (answer.status != 204) {
                 self->send(std::move(answer));
                 return;
               }
               auto rules = std::make_shared<std::vector<model::Rule>>();
               for (const std::string& name : split_at_commas(answer.headers[kReadableHeader]))
                 rules->push_back({model::Domain::kNamespace, name, {"read-job"}});
               self->credential_.access.add(std::move(rules));
               self->agent_.queue.enter(then);
             }));
}

bool Call::is_for_vetting() const { return request_.headers.contains(kVettingHeader); }

void Call::reply_durably(Result<std::string> json, int status) {
  headers_.try_emplace("X-Nomad-Index", std::to_string(state().counters().index));
  auto release = [self = shared_from_this(), json = std::move(json), status](bool durable) mutable {
    if (!durable) {
      json = unavailable(
          "{}{}", self->server().health().error().message,
          self->route_.changes() ? "; the request may or may not have taken effect" : "");
    }
    if (json) {
      self->reply(*std::move(json), status);
    } else {
      self->refuse(json.error());
    }
  };
  // A follower's copy holds only committed state, so there is nothing to wait for.
  if (server().follows()) {
    release(true);
  } else {
    server().host().when_durable(std::move(release));
  }
}

void Call::reply_if_healthy(Result<std::string> json) {
  if (const Status healthy = health(); !healthy) {
    refuse(healthy.error());
    return;
  }
  reply_durably(std::move(json));
}

void Call::reply_apart(std::function<Result<std::string>()> work) {
  agent_.forecaster.run(std::move(work),
                        std::bind_front(&Call::reply_if_healthy, shared_from_this()));
}

}  // namespace drover::api
