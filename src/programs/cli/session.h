#pragma once

#include "base/json.h"
#include "programs/cli/agents.h"

namespace drover::cli {

// A command's way to the HTTP API. Paths are below /v1/.
class Session {
 public:
  static Result<Session> open(const Invocation& invocation);

  [[nodiscard]] bool verbose() const { return verbose_; }

  Result<Json> get(const std::string& path, const StringMap& query = {});
  Result<Json> put(const std::string& path, const Json& body, const StringMap& query = {});
  Result<Json> put_text(const std::string& path, std::string_view body, const StringMap& query) {
    return exchange("PUT", path, query, body);
  }
  Result<Json> remove(const std::string& path, const StringMap& query);
  // For a body that is not JSON.
  [[nodiscard]] Result<net::Response> download(const std::string& path,
                                               const StringMap& query) const {
    return request("GET", path, query, "");
  }
  [[nodiscard]] Status stream(const std::string& path, const StringMap& query,
                              const net::BodySink& sink) const;
  // A list, under the command's paging flags. Says how to get the next page, if there is one.
  Result<Json> get_page(const std::string& path, const Invocation& invocation,
                        StringMap query = {});
  // Reads `path` again at each change, and at least once a second, until `done` accepts it.
  Result<Json> await(const std::string& path, const std::function<bool(const Json&)>& done);

  // Each takes a prefix, and fails with the candidates if several match. Later requests go to the
  // namespace of what it found.
  Result<std::string> find_job(const std::string& prefix);
  Result<std::string> find_alloc(const std::string& prefix);
  Result<std::string> find_eval(const std::string& prefix);
  Result<std::string> find_deployment(const std::string& prefix);
  Result<std::string> find_node(const std::string& prefix);
  Result<std::string> own_node();
  // A job file's own namespace wins over the flag and the environment.
  void use_namespace_of(const Json& object);
  [[nodiscard]] const std::string& namespace_name() const { return scope_.at("namespace"); }
  [[nodiscard]] bool spans_namespaces() const { return scope_.at("namespace") == "*"; }
  [[nodiscard]] const net::Url& server() const { return agents_.current(); }
  [[nodiscard]] Result<net::Wire> connect() const { return agents_.connect(); }
  [[nodiscard]] const StringMap& headers() const { return headers_; }
  [[nodiscard]] std::string target_of(const std::string& path, StringMap query) const;
  [[nodiscard]] std::string last_index() { return last_headers_["x-nomad-index"]; }
  // Whether the last answer was a check-and-set's refusal, which holds what is there.
  [[nodiscard]] bool met_conflict() const { return last_status_ == 409; }

 private:
  [[nodiscard]] Result<net::Response> request(std::string_view method, const std::string& path,
                                              const StringMap& query, std::string_view body,
                                              const net::BodySink& sink = {}) const;
  Result<Json> exchange(std::string_view method, const std::string& path, const StringMap& query,
                        std::string_view body);
  // For a name that is none of that kind.
  [[nodiscard]] std::string hint_for(std::string_view kind, const std::string& name) const;
  Result<std::string> find(const std::string& list, std::string_view kind,
                           const std::string& prefix, std::string_view label);

  mutable Agents agents_;  // Which of them is asked is no part of the session.
  StringMap headers_;
  StringMap scope_;  // The namespace and the region.
  StringMap last_headers_;
  int last_status_ = 0;
  bool verbose_ = false;
};

// "job/ID" and what follows, with the id escaped.
std::string job_path(std::string_view id, std::string_view rest = "");

}  // namespace drover::cli
