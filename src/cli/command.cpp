#include "cli/command.h"

#include <algorithm>

#include "cli/output.h"

namespace drover::cli {
namespace {

Flags api_flags() {
  return with_tls(
      {{"address", "URL,...", "Agents. Default: DROVER_ADDR, NOMAD_ADDR or http://127.0.0.1:4646."},
       {"namespace", "NAME", "Default: DROVER_NAMESPACE, NOMAD_NAMESPACE or default."},
       {"region", "NAME", "Default: DROVER_REGION, NOMAD_REGION or the agent's."},
       {"token", "SECRET", "Default: DROVER_TOKEN or NOMAD_TOKEN."},
       {"no-color", "", "Output has no colour in any case."}});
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

// For a command line that names no command, or only a family such as `job`.
int list_commands(const Commands& commands, const Strings& words) {
  std::string family;
  std::size_t next = 0;
  for (; next < words.size(); ++next) {
    const std::string longer = family + words[next] + " ";
    if (std::ranges::none_of(
            commands, [&](const Command& command) { return command.name.starts_with(longer); }))
      break;
    family = longer;
  }
  std::string text =
      fmt::format("Usage: drover {}COMMAND [options] [arguments]\n\nCommands:\n", family);
  Strings names;
  for (const Command& command : commands) {
    if (!command.name.starts_with(family)) continue;
    text += fmt::format("  {:<30} {}\n", command.name.substr(family.size()), command.summary);
    names.push_back(split(command.name.substr(family.size()), " ")[0]);
  }

  if (next < words.size() && (asks_for_help(words[next]) || words[next] == "help")) {
    print("{}", text);
    return 0;
  }
  if (next < words.size()) {
    complain("The command {} is unknown or not supported yet.{}\n\n", quote(family + words[next]),
             did_you_mean(words[next], names));
  }
  complain("{}", text);
  return 1;
}

}  // namespace

Flags with_tls(Flags flags) {
  flags.insert(
      flags.end(),
      {{"ca-cert", "FILE", "The authority to trust. Default: DROVER_CACERT or NOMAD_CACERT."},
       {"ca-path", "FOLDER", "Several of them. Default: DROVER_CAPATH, and so on."},
       {"client-cert", "FILE", "To show the agent. Default: DROVER_CLIENT_CERT."},
       {"client-key", "FILE", "Its key. Default: DROVER_CLIENT_KEY."},
       {"tls-server-name", "NAME", "In the agent's certificate. Default: DROVER_TLS_SERVER_NAME."},
       {"tls-skip-verify", "", "Trust any agent. Default: DROVER_SKIP_VERIFY."}});
  return flags;
}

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

int run_one_of(const Commands& commands, const Strings& words) {
  for (const Command& command : commands) {
    const Strings name = split(command.name, " ");
    if (name.size() <= words.size() && std::equal(name.begin(), name.end(), words.begin())) {
      return run_command("drover " + command.name, command,
                         {words.begin() + std::ssize(name), words.end()});
    }
  }
  return list_commands(commands, words);
}

}  // namespace drover::cli
