#pragma once

#include "agent/api/api.h"
#include "agent/api/route.h"
#include "base/json.h"
#include "base/json_writer.h"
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
  // These are only for routes whose target is a server. After any wait, check health() first.
  [[nodiscard]] server::Server& server() const { return *agent_.server; }
  [[nodiscard]] Status health() const;
  [[nodiscard]] const cluster::State& state() const { return server().state(); }
  // The leader's.
  [[nodiscard]] cluster::Cluster& cluster() const { return server().host().cluster(); }
  // Whether a follower may answer it.
  [[nodiscard]] bool takes_stale() const;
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
  // Up to a small limit. A job file is read from text(), on another thread.
  [[nodiscard]] Result<Json> body() const;
  [[nodiscard]] const std::string& text() const { return request_.body; }
  [[nodiscard]] std::string header(std::string_view lower_case_name) const;

  // guard.cpp
  // Whether the caller may use the route now. It settles what access() gives.
  Status authorize();
  [[nodiscard]] const model::Access& access() const { return credential_.access; }
  [[nodiscard]] const cluster::Ref<cluster::Token>& token() const { return credential_.token; }
  [[nodiscard]] bool may(std::string_view capability, std::string_view namespace_name) const;
  [[nodiscard]] bool may_read_nodes() const {
    return access().allows(model::Domain::kNode, "", "read");
  }
  // Whether a list should show what is in that namespace.
  [[nodiscard]] bool lists(std::string_view namespace_name,
                           std::string_view capability = "read-job") const;
  // For an answer that lasts or waits: it is cut off soon after the caller loses the right to it.
  void watch_rights();
  // Whether a node asks in its own name.
  [[nodiscard]] bool is_nodes_own() const;
  // Writes its line, once. `status` is absent for what a node is yet to carry out. `then` runs once
  // the line is as safe as the log promises, or with the error if it cannot be made so.
  void audit(std::optional<int> status, const std::function<void(const Status&)>& then);
  // For that line: what was changed, where the path does not say.
  void note_object(std::string name) { objects_.push_back(std::move(name)); }

  void set_header(const std::string& name, std::string value) { headers_[name] = std::move(value); }
  [[nodiscard]] net::Response response(std::string body,
                                       std::string content_type = "application/json") const;

  // For what does not depend on the server's state.
  void reply(std::string json, int status = 200);
  void refuse(const Error& error);
  void send(net::Response response);
  void forward_to_leader(net::Relay& relay);
  void forward_to_node(net::Relay& relay);
  // Has the leader authorize it, with no more than that. `then` runs if it may go on.
  void vet(net::Relay& leader, net::Callback then);
  [[nodiscard]] bool is_for_vetting() const;
  // Fails if too many are waiting to be stored.
  bool queue_write();
  // For what depends on the server's state: held until that is durable.
  void reply_durably(Result<std::string> json, int status = 200);
  // The same after a wait, during which the server may have lost its state.
  void reply_if_healthy(Result<std::string> json);
  // The same for an answer that is slow to work out. That runs on another thread, so it may use
  // records, which never change, and neither the state nor this call.
  void reply_apart(std::function<Result<std::string>()> work);
  // Renders once `index_of()` has passed the request's `index`, or its `wait` is over. Both
  // functions may run later, and must not keep the call alive.
  Status query(IndexOf index_of, Render render);
  Status query(cluster::Topic topic, Render render);

  // queries.cpp
  // For a Render that has written only the beginning of a list. It is called again for the rest.
  struct Rest {
    std::string token;
    std::int64_t count = 0;  // 0 for all.
  };
  void leave_for_later(Rest rest) { rest_ = std::move(rest); }
  [[nodiscard]] bool is_in_pieces() const { return is_in_pieces_; }
  [[nodiscard]] const std::string* end_of_page() const {
    return lookup(headers_, "X-Nomad-NextToken");
  }
  // For a Render whose answer is slow to write, in place of writing it. See reply_apart().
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

// Headers that agents add for each other. A user's are dropped.
constexpr std::string_view kInternalHeaders = "x-drover-";
constexpr const char* kUsersAddressHeader = "x-drover-for";
constexpr const char* kVettingHeader = "x-drover-vet";
constexpr const char* kGuardedHeader = "x-drover-guarded";  // The agent relies on there being ACLs.

// The value of kVettingHeader for a request that was allowed before, and is not audited again.
constexpr const char* kVettingAgain = "again";
// On the leader's consent: the namespaces of the asking node's work that the caller may read.
constexpr const char* kReadableHeader = "x-drover-readable";

// A request's body, which must be an object.
Result<Json> parse_body(const std::string& text);

// The token that a request shows; empty if none.
std::string secret_in(const net::Request& request);
Failure denied();

}  // namespace drover::api
