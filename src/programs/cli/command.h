#pragma once

#include <map>
#include <vector>

#include "base/result.h"
#include "base/text.h"

namespace drover::cli {

struct Flag {
  std::string name;
  std::string value;  // What help calls its value; empty for a switch.
  std::string help;
  bool allows_template = false;  // It is a -json that prints one value, so -t can take its place.
};
using Flags = std::vector<Flag>;

// A command line, after its command's name.
class Invocation {
 public:
  // Takes -x, --x, -x=v, -x v and -switch=false, before or after the arguments. With
  // `ends_in_command`, all from the second argument on is an argument.
  static Result<Invocation> parse(const Flags& flags, Strings words, bool ends_in_command = false);

  [[nodiscard]] const Strings& arguments() const { return arguments_; }
  [[nodiscard]] std::string argument(std::size_t index) const {
    return index < arguments_.size() ? arguments_[index] : "";
  }
  [[nodiscard]] bool given(std::string_view flag) const { return values_.contains(flag); }
  [[nodiscard]] bool on(std::string_view flag) const { return value(flag) == "true"; }
  [[nodiscard]] std::string value(std::string_view flag,
                                  std::string_view fallback = "") const;  // The last value.
  [[nodiscard]] Strings values(std::string_view flag) const;
  [[nodiscard]] Result<std::int64_t> number(std::string_view flag, std::int64_t fallback) const;
  void set(const std::string& flag, std::string value) {
    values_[flag].push_back(std::move(value));
  }
  // For a flag that repeats as KEY=VALUE.
  [[nodiscard]] Result<StringMap> pairs(std::string_view flag) const;

 private:
  std::map<std::string, Strings, std::less<>> values_;
  Strings arguments_;
};

using ExitCode = Result<int>;

struct Example {
  std::string purpose;
  std::string line;
};

struct Command {
  std::string name;       // As in "job run".
  std::string arguments;  // As in "JOB [VERSION]": this also sets how many are taken.
  std::string summary;
  std::string details;
  Flags flags;
  ExitCode (*run)(const Invocation&);
  bool uses_api = true;
  int failure_code = 1;
  std::vector<Example> examples{};  // From examples.txt.

  [[nodiscard]] bool takes_template() const;
  [[nodiscard]] Flags own_flags() const;  // Without the general ones.
  [[nodiscard]] Flags all_flags() const;
};
using Commands = std::vector<Command>;

Commands agent_commands();
Commands job_submit_commands();
Commands job_change_commands();
Commands job_launch_commands();
Commands job_stop_commands();
Commands job_status_commands();
Commands job_set_commands();
Commands job_set_status_commands();
Commands alloc_commands();
Commands alloc_file_commands();
Commands alloc_exec_commands();
Commands job_log_commands();
Commands eval_commands();
Commands deployment_commands();
Commands service_commands();
Commands variable_commands();
Commands node_commands();
Commands node_change_commands();
Commands drain_commands();
Commands scope_commands();
Commands scheduler_commands();
Commands cluster_commands();
Commands server_commands();
Commands backup_commands();
Commands acl_commands();
Commands acl_role_commands();
Commands acl_auth_method_commands();
Commands login_commands();
Commands keyring_commands();
Commands setup_vault_commands();
Commands tls_commands();
Commands shell_commands();
Commands job_restart_commands();
Commands job_tag_commands();
Commands scaling_commands();
Commands lock_commands();
Commands raw_api_commands();
Commands format_commands();

Commands all_commands();
Commands with_examples(Commands commands);

// Flags that many commands share.
Flag json_flag();
Flag verbose_flag();
Flag detach_flag();
Flags with_paging(Flags flags);
Flags with_tls(Flags flags);
Flags api_flags();

// What `drover status` hands over to.
ExitCode job_status(const Invocation& invocation);
ExitCode job_set_status(const Invocation& invocation);
ExitCode alloc_status(const Invocation& invocation);
ExitCode eval_status(const Invocation& invocation);
ExitCode deployment_status(const Invocation& invocation);
ExitCode node_status(const Invocation& invocation);

bool asks_for_help(const std::string& word);
// Parses the words that follow `called`, and runs the command or prints its help.
int run_command(std::string_view called, const Command& command, const Strings& words);
// The command that the first words name, or null.
const Command* find_command(const Commands& commands, const Strings& words);
// Runs the command that `words` name, or lists the commands if they name none.
int run_one_of(const Commands& commands, const Strings& words);
// Replaces this process with drover-lifecycle, and returns only if that fails.
int hand_over_to_lifecycle(Strings words);
// Expands Nomad's short forms, such as `run` for `job run`, and `help X` for `X -help`.
Strings spelled_out(Strings words);
// Runs a command line, without the program's name, and returns its exit code.
int run(Strings words);

}  // namespace drover::cli
