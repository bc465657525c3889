#include "programs/cli/command.h"

#include <algorithm>

#include "programs/cli/help.h"
#include "programs/cli/output.h"
#include "programs/cli/output_template.h"

namespace drover::cli {
namespace {

Status check_argument_count(const Command& command, const Strings& given) {
  const Strings wanted = command.arguments.empty() ? Strings{} : split(command.arguments, " ");
  Strings required = wanted;
  std::erase_if(required, [](const std::string& name) { return name[0] == '['; });
  if (given.size() < required.size()) return invalid("{} is missing", required[given.size()]);
  if (given.size() > wanted.size() && !command.arguments.ends_with("...")) {
    return invalid("the argument {} is one too many", quote(given[wanted.size()]));
  }
  return {};
}

}  // namespace

Flags api_flags() {
  return with_tls(
      {{"address", "URL,...", "Agents. Default: DROVER_ADDR, NOMAD_ADDR or http://127.0.0.1:4646."},
       {"namespace", "NAME", "Default: DROVER_NAMESPACE, NOMAD_NAMESPACE or default."},
       {"region", "NAME", "Default: DROVER_REGION, NOMAD_REGION or the agent's."},
       {"token", "SECRET", "Default: DROVER_TOKEN or NOMAD_TOKEN."},
       {"no-color", "", "Use no colour, as with NO_COLOR. There is none but on a terminal."}});
}

bool Command::takes_template() const { return std::ranges::any_of(flags, &Flag::allows_template); }

Flags Command::own_flags() const {
  Flags own = flags;
  if (takes_template())
    own.push_back({"t", "TEMPLATE", "Print what -json would, through this Go template."});
  return own;
}

Flags Command::all_flags() const {
  Flags all = own_flags();
  if (uses_api) std::ranges::move(api_flags(), std::back_inserter(all));
  return all;
}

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
  Result<Invocation> invocation = Invocation::parse(command.all_flags(), words, ends_in_command);
  // In `alloc exec ID ls -h`, the -h belongs to the remote command.
  if (!(ends_in_command && invocation) && std::ranges::any_of(words, asks_for_help)) {
    print_help(called, command);
    return 0;
  }
  const Status usable = invocation.and_then([&](Invocation& parsed) -> Status {
    TRY(check_argument_count(command, parsed.arguments()));
    if (!command.takes_template() || parsed.value("t").empty()) return {};
    if (parsed.on("json")) return invalid("give -json or -t, not both");
    parsed.set("json", "true");
    return use_output_template(parsed.value("t"));
  });
  if (!usable) {
    print_error(usable.error().message);
    complain("{}\nFor more, run: {} -help\n", usage_line(called, command), called);
    return command.failure_code;
  }
  if (invocation->on("no-color")) use_no_colour();
  ExitCode code = command.run(*invocation);
  if (code && std::ferror(stdout) != 0) code = unavailable("standard output could not be written");
  if (code) return *code;
  print_error(code.error().message);
  return command.failure_code;
}

const Command* find_command(const Commands& commands, const Strings& words) {
  const auto found = std::ranges::find_if(commands, [&](const Command& command) {
    const Strings name = split(command.name, " ");
    return name.size() <= words.size() && std::equal(name.begin(), name.end(), words.begin());
  });
  return found == commands.end() ? nullptr : &*found;
}

int run_one_of(const Commands& commands, const Strings& words) {
  const Command* command = find_command(commands, words);
  if (command == nullptr) return list_commands(commands, words);
  return run_command("drover " + command->name, *command,
                     {words.begin() + std::ssize(split(command->name, " ")), words.end()});
}

}  // namespace drover::cli
