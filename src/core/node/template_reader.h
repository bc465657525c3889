#pragma once

#include <set>
#include <span>

#include "core/node/effects.h"
#include "core/node/secrets.h"
#include "core/node/template_host.h"
#include "lang/gotemplate/value.h"

namespace drover::node {

// The template functions that read services, variables, secrets and files, for one attempt at one
// template. What is unknown reads as empty, so that one attempt finds all that it must ask for.
class TemplateReader {
 public:
  using Value = gotemplate::Value;
  using Arguments = std::span<const Value>;

  TemplateReader(const StartRun& order, const model::Template& item, const Answers& answers,
                 const TemplateHost& host);

  Result<Value> call(std::string_view function, Arguments arguments);

  [[nodiscard]] const std::set<model::Query>& queries() const { return queries_; }
  // Whether everything that the template read was available. If not, discard the rendered text.
  [[nodiscard]] bool is_whole() const { return !is_unanswered_ && missing_.empty(); }
  [[nodiscard]] const std::string& missing() const { return missing_; }
  [[nodiscard]] const std::string& remedy() const { return remedy_; }
  // Masks secrets in an error. Events are stored in plaintext, and a template function's error may
  // quote its arguments.
  [[nodiscard]] std::string without_secrets(const std::string& error) const;

  // Adds the secrets that the template has read from the environment.
  void add_secrets(const Secrets& secrets);
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }

 private:
  Result<Value> dispatch(std::string_view function, Arguments arguments);
  const model::Answer& ask(model::Query asked);
  const model::Answer& ask(model::Query::Kind kind, std::string name = "");
  void miss(std::string_view what, const std::string& path, const std::string& item);
  void miss(const model::Answer& answer);
  std::vector<model::Listing> registered(model::Query::Kind kind, const std::string& name);
  std::vector<model::Listing> in_any_namespace(model::Query::Kind kind, const std::string& name);
  [[nodiscard]] bool is_restarted_with(const model::Listing& listing) const;
  Result<Value> nomad_service(Arguments arguments);
  Result<Value> consul_service(Arguments arguments);
  Result<Value> services(bool is_nomads, const std::string& place);
  Result<Value> file(const std::string& path);
  Result<Value> hosts();
  Result<Value> secret(std::string_view function, Arguments arguments);
  [[nodiscard]] Result<std::pair<std::string, std::string>> name_of_variable(
      const std::string& written) const;
  Result<Value> variable(std::string_view function, const std::string& name);
  Result<Value> variables(const std::string& prefix, bool needs_some);
  std::optional<std::string> key(const std::string& name);

  const StartRun& order_;
  const model::Job& job_;
  const model::Group& group_;
  const model::Task& task_;
  const model::Template& item_;
  const Answers& answers_;
  const TemplateHost& host_;
  std::set<model::Query> queries_;
  bool is_unanswered_ = false;
  bool has_secrets_ = false;
  Secrets secrets_;
  bool has_refused_ = false;
  std::string missing_;
  std::string remedy_;
};

// As in `service "web"`.
std::string describe(const model::Query& query);

model::Query variable_query(const StartRun& order, std::string namespace_name, std::string path);

// What a task lacks, when an answer has no variable or no credential.
struct Lack {
  std::string what;
  std::string remedy;
};
Lack lack_in(const model::Answer& answer, const StartRun& order);

}  // namespace drover::node
