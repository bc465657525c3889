// Finds the command that a command line names, and prints help.

#include <algorithm>

#include "cli/command.h"
#include "cli/output.h"

namespace drover::cli {
namespace {

Commands all_commands() {
  Commands all;
  for (const auto part :
       {agent_commands,       job_submit_commands, job_launch_commands,     job_stop_commands,
        job_status_commands,  job_set_commands,    job_set_status_commands, alloc_commands,
        alloc_file_commands,  alloc_exec_commands, job_log_commands,        eval_commands,
        deployment_commands,  service_commands,    variable_commands,       node_commands,
        node_change_commands, drain_commands,      scope_commands,          scheduler_commands,
        cluster_commands}) {
    std::ranges::move(part(), std::back_inserter(all));
  }
  std::ranges::sort(all, {}, &Command::name);
  return all;
}

// Nomad's short forms, such as `run` for `job run`.
void expand_alias(Strings& words) {
  static const StringMap kParents{{"run", "job"},      {"stop", "job"}, {"plan", "job"},
                                  {"validate", "job"}, {"init", "job"}, {"inspect", "job"},
                                  {"logs", "alloc"},   {"fs", "alloc"}, {"exec", "alloc"},
                                  {"checks", "alloc"}};
  if (words.empty()) return;
  if (words[0] == "-v" || words[0] == "-version" || words[0] == "--version") words[0] = "version";
  if (const std::string* parent = lookup(kParents, words[0])) words.insert(words.begin(), *parent);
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
      return run_command("drover " + command.name, command,
                         {words.begin() + std::ssize(name), words.end()});
    }
  }
  return list_commands(commands, words);
}

}  // namespace drover::cli
