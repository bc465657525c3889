#include "cli/command.h"

#include <algorithm>

#include "cli/output.h"

namespace drover::cli {
namespace {

Flags api_flags() {
  return {
      {"address", "URL", "The agent. Default: DROVER_ADDR, NOMAD_ADDR or http://127.0.0.1:4646."},
      {"namespace", "NAME", "Default: DROVER_NAMESPACE, NOMAD_NAMESPACE or default."},
      {"region", "NAME", "Default: DROVER_REGION, NOMAD_REGION or the agent's."},
      {"token", "SECRET", "Default: DROVER_TOKEN or NOMAD_TOKEN."},
      {"no-color", "", "Output has no colour in any case."}};
}

std::string describe_flags(std::string_view title, const Flags& flags) {
  std::string text = flags.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const Flag& flag : flags) {
    text += fmt::format("  {:<24} {}\n",
                        "-" + flag.name + (flag.value.empty() ? "" : "=" + flag.value), flag.help);
  }
  return text;
}

std::string usage_line(std::string_view called, const Command& command) {
  return std::string(trim(fmt::format("Usage: {} [options] {}", called, command.arguments)));
}

std::string help_for(std::string_view called, const Command& command) {
  return fmt::format("{}\n\n{}.\n{}{}{}", usage_line(called, command), command.summary,
                     command.details.empty() ? "" : "\n" + command.details + "\n",
                     describe_flags("Options", command.flags),
                     describe_flags("General options", command.uses_api ? api_flags() : Flags{}));
}

Status check_argument_count(const Command& command, const Strings& given) {
  const Strings wanted = command.arguments.empty() ? Strings{} : split(command.arguments, " ");
  const auto required =
      std::ranges::count_if(wanted, [](const std::string& name) { return name[0] != '['; });
  if (std::ssize(given) < required) return invalid("{} is missing", wanted[given.size()]);
  if (given.size() > wanted.size() && !command.arguments.ends_with("...")) {
    return invalid("the argument {} is one too many", quote(given[wanted.size()]));
  }
  return {};
}

}  // namespace

bool asks_for_help(const std::string& word) {
  return word == "-h" || word == "-help" || word == "--help";
}

int run_command(std::string_view called, const Command& command, const Strings& words) {
  const bool ends_in_command = command.arguments.ends_with("COMMAND...");
  Flags flags = command.flags;
  if (command.uses_api) std::ranges::move(api_flags(), std::back_inserter(flags));
  const Result<Invocation> invocation = Invocation::parse(flags, words, ends_in_command);
  // In `alloc exec ID ls -h`, the flag is not ours.
  if (!(ends_in_command && invocation) && std::ranges::any_of(words, asks_for_help)) {
    print("{}", help_for(called, command));
    return 0;
  }
  const Status usable = invocation.and_then(
      [&](const Invocation& parsed) { return check_argument_count(command, parsed.arguments()); });
  if (!usable) {
    complain("Error: {}\n{}\nFor more, run: {} -help\n", usable.error().message,
             usage_line(called, command), called);
    return command.failure_code;
  }
  const ExitCode code = command.run(*invocation);
  if (code) return *code;
  const std::string& message = code.error().message;
  complain("{}{}\n", contains(message, ": error: ") ? "" : "Error: ", message);
  return command.failure_code;
}

}  // namespace drover::cli
