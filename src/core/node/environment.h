#pragma once

#include <set>

#include "base/result.h"
#include "core/node/effects.h"
#include "core/node/secrets.h"

namespace drover::node {

constexpr std::string_view kTaskApiSocket = "api.sock";  // In a task's secrets folder.

// A task's variables, and the run-time interpolation of `${...}` that draws on them.
class Environment {
 public:
  struct Credentials {
    StringMap tokens{};   // By the names of their variables.
    StringMap secrets{};  // By their references, as in "secret.NAME.KEY".
    std::string vault_namespace{};
  };
  // What only the machine knows.
  struct Surroundings {
    StringMap inherited{};
    StringMap folders{};      // By the names of their variables.
    StringMap inner_ports{};  // By label, in place of a port's `to`.
  };

  // Holds Nomad's NOMAD_* variables and the task's `env` block, over what it inherits. With no
  // task, those of the group.
  Environment(const StartRun& run, Surroundings surroundings)
      : Environment(run, std::move(surroundings), Credentials{{}, {}, {}}) {}
  Environment(const StartRun& run, Surroundings surroundings, Credentials credentials);

  [[nodiscard]] const StringMap& variables() const { return variables_; }
  void set(const std::string& name, std::string value) { variables_[name] = std::move(value); }
  // Adds the KEY=VALUE lines that a template with `env = true` rendered.
  Status add_file(std::string_view text);
  // The tokens and the values from add_file() that `text` names, and those of `secret` blocks.
  [[nodiscard]] Secrets secrets_named_in(std::string_view text) const;
  [[nodiscard]] Secrets all_secrets() const;
  // For each of the names, the value that add_file() gave it, or else a reference to it.
  [[nodiscard]] StringMap values_from_files(const std::set<std::string>& names) const;

  // A variable or a property of the node.
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
  // A reference to something unknown is left as it is, for a shell to expand.
  [[nodiscard]] std::string interpolate(std::string_view text) const;
  [[nodiscard]] Strings interpolate(Strings texts) const;
  [[nodiscard]] StringMap interpolate(const StringMap& entries) const;
  // For a driver's `config`, which also has escapes and expressions.
  [[nodiscard]] std::string interpolate_config(std::string_view text) const;

  // contained: a few references can expand to gigabytes. Past a limit, interpolation stops and this
  // returns an error.
  [[nodiscard]] Status check_growth() const;
  // Fails if the text refers to an item that no `secret` block has given.
  [[nodiscard]] Status check_secrets_in(std::string_view text) const;

 private:
  struct Setting {
    Strings names;  // It is set under each of these.
    std::string value;
    bool is_literal = false;

    [[nodiscard]] Strings references() const;
  };

  void set_all(const std::vector<Setting>& settings);
  void set_meta(const model::Job& job, const model::Group& group, const model::Task& task);
  void set_task_ports(const std::vector<model::Port>& ports, const model::Group& group,
                      const model::Task& own, const StringMap& inner_ports);
  void set_limits(const model::Resources& resources, const std::vector<int>& cores, bool may_burst);
  void set_credentials(Credentials credentials);
  void set_role(const model::Job& job, const model::Assignment& alloc, const std::string& address);
  void set_own_network(const StartRun& run, const model::Network& network);
  void set_ports(const std::vector<model::Port>& ports, const model::Group& group,
                 const StringMap& inner_ports);

  std::shared_ptr<const model::Node> node_;
  StringMap set_facts_;  // What `${jobset.NAME}` gives.
  StringMap variables_;
  Credentials credentials_;
  bool has_config_escapes_ = true;
  std::set<std::string> from_files_;
  mutable std::size_t filled_in_ = 0;  // In bytes, by all interpolation so far.
};

// The port on which the task listens. An entry in `inner_ports` overrides the port's `to`.
std::string inner_port(const model::Port& port, const StringMap& inner_ports);

// The names in the `${...}` of a text.
Strings references_in(std::string_view text);

}  // namespace drover::node
