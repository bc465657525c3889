#pragma once

#include "agent/api/api.h"
#include "agent/api/route.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "core/cluster/access/credentials.h"
#include "core/cluster/access/requests.h"

namespace drover::api {

// One request on its way to an answer. A handler answers once, or returns an error.
class Call : public std::enable_shared_from_this<Call> {
 public:
  using IndexOf = std::function<model::Index()>;
  using Render = std::function<Status(JsonWriter&)>;

  Call(Agent& agent, const Route& route, Sender sender, net::Request request,
       std::shared_ptr<net::Exchange> exchange, std::string subject);

  [[nodiscard]] Agent& agent() const { return agent_; }
  [[nodiscard]] const Route& route() const { return route_; }
  [[nodiscard]] const Sender& sender() const { return sender_; }
  [[nodiscard]] const net::Request& request() const { return request_; }
  // server(), health() and state() are only for routes whose target is a server. After any wait,
  // check health() first.
  [[nodiscard]] server::Server& server() const { return *agent_.server; }
  [[nodiscard]] Status health() const;
  [[nodiscard]] const cluster::State& state() const { return server().state(); }
  // Requires: this server is the leader.
  [[nodiscard]] cluster::Cluster& cluster() const { return server().host().cluster(); }
  // Whether a follower may answer the request from its copy of the state.
  [[nodiscard]] bool takes_stale() const;
  [[nodiscard]] net::Exchange& exchange() const { return *exchange_; }

  // What the route's `*` matched, as text, as an id, or as a job in the request's namespace.
  [[nodiscard]] const std::string& subject() const { return subject_; }
  [[nodiscard]] Result<Uuid> subject_id() const;
  [[nodiscard]] model::JobKey job_key() const { return {namespace_name(), subject_}; }
  [[nodiscard]] std::string namespace_name() const { return parameter("namespace", "default"); }

  [[nodiscard]] std::string parameter(std::string_view name, std::string_view fallback = "") const;
  // Returns every value of a parameter that may be repeated.
  [[nodiscard]] Strings parameters(std::string_view name) const;
  [[nodiscard]] Result<bool> flag(std::string_view name, bool fallback = false) const;
  [[nodiscard]] Result<std::int64_t> number(std::string_view name, std::int64_t fallback = 0) const;
  // Parses the body as JSON, up to a small size limit. A job may be larger, so it is parsed from
  // text() on another thread.
  [[nodiscard]] Result<Json> body() const;
  [[nodiscard]] const std::string& text() const { return request_.body; }
  [[nodiscard]] std::string header(std::string_view lower_case_name) const;

  // guard.cpp
  // Checks that the caller may use the route now, and sets what access() returns.
  Status authorize();
  // Every task has a socket, so there a token is checked even if there are no ACLs.
  [[nodiscard]] bool is_from_task() const;
  [[nodiscard]] const cluster::Credential& credential() const { return credential_; }
  [[nodiscard]] const model::Access& access() const { return credential_.access; }
  [[nodiscard]] const cluster::Ref<cluster::Token>& token() const { return credential_.token; }
  [[nodiscard]] bool may(std::string_view capability, std::string_view namespace_name) const;
  [[nodiscard]] bool may_read_nodes() const {
    return access().allows(model::Domain::kNode, "", "read");
  }
  // Whether a list should show what is in that namespace.
  [[nodiscard]] bool lists(std::string_view namespace_name,
                           std::string_view capability = "read-job") const;
  // Cuts off a stream or a blocking query soon after the caller loses the right to it.
  void watch_rights();
  // Whether a node sent the request for itself, and not on behalf of a user.
  [[nodiscard]] bool is_nodes_own() const;
  // Writes the request's audit line, once. `status` is absent if a node has yet to carry the
  // request out. `then` runs once the line is as durable as the log promises, or with the error if
  // it cannot be made so.
  void audit(std::optional<int> status, const std::function<void(const Status&)>& then);
  // Names a changed object in the audit line, for routes whose path does not name it.
  void note_object(std::string name) { objects_.push_back(std::move(name)); }

  void set_header(const std::string& name, std::string value) { headers_[name] = std::move(value); }
  [[nodiscard]] net::Response response(std::string body,
                                       std::string content_type = "application/json") const;

  // Replies at once. Use it only for answers that do not depend on the server's state.
  void reply(std::string json, int status = 200);
  void refuse(const Error& error);
  void reply_or_refuse(Result<std::string> json);
  void send(net::Response response);
  // Hands the request over to the route of another target, which checks the caller anew.
  Status serve_as(std::string target);
  void forward_to_leader(net::Relay& relay);
  void forward_to_node(net::Relay& relay);
  // Asks the leader to authorize the request without carrying it out. `then` runs if it is allowed.
  void vet(net::Relay& leader, net::Callback then);
  [[nodiscard]] bool is_for_vetting() const;
  // Counts the request as a queued write. Returns false if too many are waiting to be stored.
  bool queue_write();
  // Holds the reply until the server's state is durable. Use it for answers that depend on that
  // state.
  void reply_durably(Result<std::string> json, int status = 200);
  // Like reply_durably(), for use after a wait, during which the server may have lost its state.
  void reply_if_healthy(Result<std::string> json);
  // Like reply_if_healthy(), for an answer that is slow to compute. `work` runs on another thread,
  // so it may use records, which are immutable, but neither the state nor this call.
  void reply_apart(std::function<Result<std::string>()> work);
  // Renders once `index_of()` has passed the request's `index`, or its `wait` is over. Both
  // functions may run later, and must not keep the call alive.
  Status query(IndexOf index_of, Render render);
  Status query(cluster::Topic topic, Render render);

  // queries.cpp
  // Where a list continues. A Render that has written only part of a list passes this to
  // leave_for_later(), and is called again for the rest.
  struct Rest {
    std::string token;
    std::int64_t count = 0;  // 0 for all.
  };
  void leave_for_later(Rest rest) { rest_ = std::move(rest); }
  [[nodiscard]] bool is_in_pieces() const { return is_in_pieces_; }
  [[nodiscard]] const std::string* end_of_page() const {
    return lookup(headers_, "X-Nomad-NextToken");
  }
  // A Render whose answer is slow to write calls this instead of writing it. See reply_apart().
  void render_apart(std::function<Result<std::string>()> work) { slow_render_ = std::move(work); }

 private:
  void answer_query(const IndexOf& index_of, const Render& render);
  void send_piece(const std::string& list, const Render& render);
  void render_next_piece(const Render& render);
  void mark_for_leader(net::Request& request) const;

  Agent& agent_;
  const Route& route_;
  Sender sender_;
  net::Request request_;
  std::shared_ptr<net::Exchange> exchange_;
  std::string subject_;
  StringMap headers_;
  std::optional<net::Timer> timeout_;
  cluster::Credential credential_;
  Strings objects_;
  bool is_audited_ = false;
  bool is_watched_ = false;
  std::optional<Rest> rest_;
  bool is_in_pieces_ = false;
  bool has_sent_items_ = false;
  std::function<Result<std::string>()> slow_render_;
  std::shared_ptr<void> write_ticket_;
};

// The prefix of headers that agents add for each other. They are dropped from a user's request.
constexpr std::string_view kInternalHeaders = "x-drover-";
constexpr const char* kUsersAddressHeader = "x-drover-for";
constexpr const char* kVettingHeader = "x-drover-vet";
constexpr const char* kTaskHeader = "x-drover-task";
constexpr const char* kGuardedHeader = "x-drover-guarded";  // The agent relies on there being ACLs.

// The value of kVettingHeader for a request that was allowed before, and is not audited again.
constexpr const char* kVettingAgain = "again";
// Sent by the leader when it allows a request. It lists those namespaces of the asking node's work
// that the caller may read.
constexpr const char* kReadableHeader = "x-drover-readable";

// A request's body, which must be an object.
Result<Json> parse_body(const std::string& text);

// The token that a request shows; empty if none.
std::string secret_in(const net::Request& request);
Failure denied();

}  // namespace drover::api
