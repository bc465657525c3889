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

void Call::send(net::Response response) {
  if (route_.changes() || response.status == 403) audit(response.status);
  write_ticket_.reset();
  exchange_->reply(std::move(response));
}

void Call::reply(std::string json, int status) {
  net::Response answer = response(std::move(json));
  answer.status = status;
  send(std::move(answer));
}

void Call::refuse(const Error& error) {
  net::Response refusal = response(error.message, "text/plain; charset=utf-8");
  refusal.status = status_for(error.code);
  // Another server may be about to lead.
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
  is_audited_ = true;  // By the leader.
  leader.ask(
      std::move(question),
      net::on_answer([self = shared_from_this(), then = std::move(then)](net::Response answer) {
        answer.status == 204 ? self->agent_.lobby.enter(then) : self->send(std::move(answer));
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
    json ? self->reply(*std::move(json), status) : self->refuse(json.error());
  };
  // All of a follower's copy is stored.
  server().follows() ? release(true) : server().host().when_durable(std::move(release));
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

// The token may have lapsed during a wait.
void Call::answer_query(const IndexOf& index_of, const Render& render) {
  if (const Status allowed = health().and_then([&] { return authorize(); }); !allowed) {
    refuse(allowed.error());
    return;
  }
  JsonWriter out;
  const Status rendered = render(out);
  server::Ensemble* follower = server().follows() ? server().ensemble() : nullptr;
  // silence: what an old copy lacks may exist, and the leader knows.
  if (follower != nullptr && !rendered && follower->relay_to_leader()) {
    forward_to_leader(**follower->relay_to_leader());
    return;
  }
  set_header("X-Nomad-Index", std::to_string(index_of()));
  set_header("X-Nomad-LastContact",
             std::to_string(follower == nullptr ? 0 : follower->lag() / 1ms));
  set_header("X-Nomad-KnownLeader",
             follower == nullptr || follower->relay_to_leader() ? "true" : "false");
  reply_durably(rendered.map([&] { return out.take(); }));
}

Status Call::query(cluster::Table table, Render render) {
  return query([this, table] { return state().last_change(table); }, std::move(render));
}

Status Call::query(IndexOf index_of, Render render) {
  const std::optional<model::Index> seen = parse_integer<model::Index>(parameter("index", "0"));
  if (!seen) return invalid("Invalid index");
  const Duration asked = parse_duration(parameter("wait", "0")).value_or(-1s);
  if (asked < 0s) return invalid("Invalid wait time");
  if (index_of() > *seen) {
    answer_query(index_of, render);
    return {};
  }
  // One change may wake thousands, so each takes its turn.
  const auto wake = [this, index_of, render = std::move(render)] {
    agent_.lobby.enter(
        [self = shared_from_this(), index_of, render] { self->answer_query(index_of, render); });
    timeout_.reset();
  };
  server::Server& server = *agent_.server;
  // The watch is what keeps this call alive.
  const auto watch =
      server.watch([self = shared_from_this(), seen = *seen, index_of = std::move(index_of), wake] {
        const bool is_due = !self->health() || index_of() > seen;
        if (is_due) wake();
        return is_due;
      });
  exchange_->on_hangup([&server, watch] { server.unwatch(watch); });
  timeout_.emplace(agent_.loop)
      .after(asked == 0s ? kLongestWait : std::min(asked, kLongestWait), [&server, watch, wake] {
        wake();
        server.unwatch(watch);
      });
  return {};
}

}  // namespace drover::api
