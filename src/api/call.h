#pragma once

#include "api/api.h"
#include "base/json.h"
#include "base/json_writer.h"

namespace drover::api {

// One request on its way to an answer. A handler answers once, or returns an error.
class Call : public std::enable_shared_from_this<Call> {
 public:
  using IndexOf = std::function<model::Index()>;
  using Render = std::function<Status(JsonWriter&)>;

  Call(Agent& agent, net::Request request, std::shared_ptr<net::Exchange> exchange,
       std::string subject);

  [[nodiscard]] Agent& agent() const { return agent_; }
  // These three are only for routes whose target is a server.
  [[nodiscard]] server::Server& server() const { return *agent_.server; }
  [[nodiscard]] cluster::Cluster& cluster() const { return server().host().cluster(); }
  [[nodiscard]] const cluster::State& state() const { return cluster().state(); }
  [[nodiscard]] net::Exchange& exchange() const { return *exchange_; }

  // What the route's `*` matched, as text, as an id, or as a job in the request's namespace.
  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] Result<Uuid> subject_id() const;
  [[nodiscard]] model::JobKey job_key() const { return {namespace_name(), subject_}; }
  [[nodiscard]] std::string namespace_name() const { return parameter("namespace", "default"); }

  [[nodiscard]] std::string parameter(std::string_view name, std::string_view fallback = "") const;
  [[nodiscard]] Strings parameters(std::string_view name) const;  // Of one that repeats.
  [[nodiscard]] Result<bool> flag(std::string_view name, bool fallback = false) const;
  [[nodiscard]] Result<std::int64_t> number(std::string_view name, std::int64_t fallback = 0) const;
  [[nodiscard]] Result<Json> body() const;
  [[nodiscard]] const std::string& text() const { return request_.body; }
  [[nodiscard]] std::string header(std::string_view lower_case_name) const;

  void set_header(const std::string& name, std::string value) { headers_[name] = std::move(value); }
  [[nodiscard]] net::Response response(std::string body,
                                       std::string content_type = "application/json") const;

  // For what does not depend on the server's state.
  void reply(std::string json, int status = 200);
  void refuse(const Error& error);
  void forward(net::Relay& relay) { relay.ask(std::move(request_), std::move(exchange_)); }
  // For what does: held until that state is durable.
  void reply_durably(Result<std::string> json, int status = 200);
  // Renders once `index_of()` has passed the request's `index`, or its `wait` is over. Both
  // functions may run later, and must not keep the call alive.
  Status query(IndexOf index_of, Render render);
  Status query(cluster::Table table, Render render);

 private:
  void answer_query(model::Index index, const Render& render);

  Agent& agent_;
  net::Request request_;
  std::shared_ptr<net::Exchange> exchange_;
  std::string subject_;
  StringMap headers_;
  std::optional<net::Timer> timeout_;
};

}  // namespace drover::api
