#pragma once

#include "agent/api/types/reasons.h"
#include "base/json.h"
#include "base/json_type.h"
#include "programs/cli/agents.h"

namespace drover::cli {

namespace types = api::types;

// A command's way to the HTTP API. Paths are below /v1/. Each answer is read as a `T`, which is
// one of the API's types, or else stays JSON.
class Session {
 public:
  static Result<Session> open(const Invocation& invocation);

  [[nodiscard]] bool verbose() const { return verbose_; }

  template <class T = Json>
  Result<T> get(const std::string& path, const StringMap& query = {}) {
    return exchange("GET", path, query, "").map(from_json<T>);
  }
  template <class T = Json>
  Result<T> put(const std::string& path, const Json& body, const StringMap& query = {}) {
    return put_text(path, to_text(body), query).map(from_json<T>);
  }
  Result<Json> put_text(const std::string& path, std::string_view body, const StringMap& query) {
    return exchange("PUT", path, query, body);
  }
  template <class T = Json>
  Result<T> remove(const std::string& path, const StringMap& query) {
    return exchange("DELETE", path, query, "").map(from_json<T>);
  }
  // Sends the request as it is, with the token. Every status is an answer.
  [[nodiscard]] Result<net::Response> send(net::Request request,
                                           const net::BodySink& sink = {}) const;
  // For a body that is not JSON.
  [[nodiscard]] Result<net::Response> download(const std::string& path,
                                               const StringMap& query) const {
    return request("GET", path, query, "");
  }
  [[nodiscard]] Status stream(const std::string& path, const StringMap& query,
                              const net::BodySink& sink) const;
  // Gets a list, using the command's paging flags. Prints how to get the next page, if there is
  // one.
  Result<Json> get_page(const std::string& path, const Invocation& invocation,
                        StringMap query = {});
  // Reads `path` again at each change, and at least once a second, until `done` accepts it.
  template <class T>
  Result<T> await(const std::string& path, const std::function<bool(const T&)>& done) {
    T value = TRY(get<T>(path));
    while (!done(value)) value = TRY(get<T>(path, {{"index", last_index()}, {"wait", "1s"}}));
    return value;
  }

  // Each takes a prefix, and fails with the candidates if several match. Later requests go to the
  // namespace of what it found.
  Result<std::string> find_job(const std::string& prefix);
  Result<std::string> find_alloc(const std::string& prefix);
  Result<std::string> find_eval(const std::string& prefix);
  Result<std::string> find_deployment(const std::string& prefix);
  Result<std::string> find_node(const std::string& prefix);
  Result<std::string> own_node();
  // A job file's own namespace wins over the flag and the environment. An empty one changes
  // nothing.
  void use_namespace(const std::string& name);
  [[nodiscard]] const std::string& namespace_name() const { return scope_.at("namespace"); }
  [[nodiscard]] bool spans_namespaces() const { return scope_.at("namespace") == "*"; }
  [[nodiscard]] const net::Url& server() const { return agents_.current(); }
  [[nodiscard]] Result<net::Wire> connect() const { return agents_.connect(); }
  [[nodiscard]] const StringMap& headers() const { return headers_; }
  [[nodiscard]] std::string target_of(const std::string& path, StringMap query) const;
  [[nodiscard]] std::string next_token() { return last_headers_["x-nomad-nexttoken"]; }
  [[nodiscard]] std::string last_index() { return last_headers_["x-nomad-index"]; }
  // Whether the last answer was a failed check-and-set, whose body holds the current value.
  [[nodiscard]] bool met_conflict() const { return last_status_ == 409; }

 private:
  [[nodiscard]] Result<net::Response> request(std::string_view method, const std::string& path,
                                              const StringMap& query, std::string_view body,
                                              const net::BodySink& sink = {}) const;
  Result<Json> exchange(std::string_view method, const std::string& path, const StringMap& query,
                        std::string_view body);
  // A hint for the error when `name` matches no object of that kind.
  [[nodiscard]] std::string hint_for(std::string_view kind, const std::string& name) const;
  template <class T, class Label>
  Result<std::string> find(const std::string& list, std::string_view kind,
                           const std::string& prefix, Label T::* label);

  mutable Agents agents_;  // Mutable, because switching agents does not change the session.
  StringMap headers_;
  StringMap scope_;  // The namespace and the region.
  StringMap last_headers_;
  int last_status_ = 0;
  bool verbose_ = false;
};

// "job/ID" and what follows, with the id escaped.
std::string job_path(std::string_view id, std::string_view rest = "");

}  // namespace drover::cli
