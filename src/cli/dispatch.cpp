// Finds the command that a command line names, and prints help.

#include <algorithm>

#include "cli/command.h"
#include "cli/output.h"

namespace drover::cli {
namespace {

Commands all_commands() {
  Commands all;
  for (const auto part :
       {agent_commands, job_submit_commands, job_stop_commands, job_status_commands, alloc_commands,
        alloc_file_commands, eval_commands, node_commands, cluster_commands}) {
    std::ranges::move(part(), std::back_inserter(all));
  }
  std::ranges::sort(all, {}, &Command::name);
  return all;
}

Flags api_flags() {
  return {
      {"address", "URL", "The agent. Default: DROVER_ADDR, NOMAD_ADDR or http://127.0.0.1:4646."},
      {"namespace", "NAME", "Default: DROVER_NAMESPACE, NOMAD_NAMESPACE or default."},
      {"region", "NAME", "Default: DROVER_REGION, NOMAD_REGION or the agent's."},
      {"token", "SECRET", "Default: DROVER_TOKEN or NOMAD_TOKEN."},
      {"no-color", "", "Output has no colour in any case."}};
}

// Nomad's short forms, such as `run` for `job run`.
void expand_alias(Strings& words) {
  static const StringMap kParents{{"run", "job"},      {"stop", "job"}, {"plan", "job"},
                                  {"validate", "job"}, {"init", "job"}, {"inspect", "job"},
                                  {"logs", "alloc"},   {"fs", "alloc"}};
  if (words.empty()) return;
  if (words[0] == "-v" || words[0] == "-version" || words[0] == "--version") words[0] = "version";
  if (const std::string* parent = lookup(kParents, words[0])) words.insert(words.begin(), *parent);
}

bool asks_for_help(const std::string& word) {
  return word == "-h" || word == "-help" || word == "--help";
}

std::string describe_flags(std::string_view title, const Flags& flags) {
  std::string text = flags.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const Flag& flag : flags) {
    text += fmt::format("  {:<24} {}\n",
                        "-" + flag.name + (flag.value.empty() ? "" : "=" + flag.value), flag.help);
  }
  return text;
}

std::string usage_line(const Command& command) {
  return std::string(
      trim(fmt::format("Usage: drover {} [options] {}", command.name, command.arguments)));
}

std::string help_for(const Command& command) {
  return fmt::format("{}\n\n{}.\n{}{}{}", usage_line(command), command.summary,
                     command.details.empty() ? "" : "\n" + command.details + "\n",
                     describe_flags("Options", command.flags),
                     describe_flags("General options", command.uses_api ? api_flags() : Flags{}));
}

// For a command line that names no command, or only a family such as `job`.
int list_commands(const Commands& commands, const Strings& words) {
  const auto in_family = [&](const Command& command) {
    return !words.empty() && command.name.starts_with(words[0] + " ");
  };
  const std::string family = std::ranges::any_of(commands, in_family) ? words[0] + " " : "";
  std::string text =
      fmt::format("Usage: drover {}COMMAND [options] [arguments]\n\nCommands:\n", family);
  Strings names;
  for (const Command& command : commands) {
    if (!command.name.starts_with(family)) continue;
    text += fmt::format("  {:<16} {}\n", command.name.substr(family.size()), command.summary);
    names.push_back(split(command.name.substr(family.size()), " ")[0]);
  }
  const std::size_t next = family.empty() ? 0 : 1;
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

int run_command(const Command& command, const Strings& words) {
  if (std::ranges::any_of(words, asks_for_help)) {
    print("{}", help_for(command));
    return 0;
  }
  Flags flags = command.flags;
  if (command.uses_api) std::ranges::move(api_flags(), std::back_inserter(flags));
  const Result<Invocation> invocation = Invocation::parse(flags, words);
  const Status usable = invocation.and_then(
      [&](const Invocation& parsed) { return check_argument_count(command, parsed.arguments()); });
  if (!usable) {
    complain("Error: {}\n{}\nFor more, run: drover {} -help\n", usable.error().message,
             usage_line(command), command.name);
    return command.failure_code;
  }
  const ExitCode code = command.run(*invocation);
  if (code) return *code;
  const std::string& message = code.error().message;
  complain("{}{}\n", contains(message, ": error: ") ? "" : "Error: ", message);
  return command.failure_code;
}

}  // namespace

Flag json_flag() { return {"json", "", "Print JSON."}; }
Flag verbose_flag() { return {"verbose", "", "Show whole ids, and more detail."}; }
Flag detach_flag() { return {"detach", "", "Return at once, with the evaluation's id."}; }

Flags with_paging(Flags flags) {
  flags.insert(flags.end(),
               {{"filter", "EXPRESSION", "List only what matches, as in 'Status == \"running\"'."},
                {"per-page", "N", "List at most this many."},
                {"page-token", "TOKEN", "Go on from an earlier page."}});
  return flags;
}

int run(Strings words) {
  expand_alias(words);
  const Commands commands = all_commands();
  for (const Command& command : commands) {
    const Strings name = split(command.name, " ");
    if (name.size() <= words.size() && std::equal(name.begin(), name.end(), words.begin())) {
      return run_command(command, {words.begin() + std::ssize(name), words.end()});
    }
  }
  return list_commands(commands, words);
}

}  // namespace drover::cli
