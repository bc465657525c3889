// All the commands of `drover`.

#include <algorithm>

#include "cli/command.h"
#include "cli/output.h"
#include "os/spawn.h"

namespace drover::cli {
namespace {

Commands all_commands() {
  Commands all{
      {.name = "lifecycle", .summary = "Hold AWS termination hooks until nodes are drained"}};
  for (const auto part :
       {agent_commands,       job_submit_commands, job_launch_commands,     job_stop_commands,
        job_status_commands,  job_set_commands,    job_set_status_commands, alloc_commands,
        alloc_file_commands,  alloc_exec_commands, job_log_commands,        eval_commands,
        deployment_commands,  service_commands,    variable_commands,       node_commands,
        node_change_commands, drain_commands,      scope_commands,          scheduler_commands,
        cluster_commands,     server_commands,     backup_commands,         acl_commands,
        tls_commands}) {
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

// libcurl would double the start-up time of every command, so these are a program of their own.
int hand_over_to_lifecycle(Strings words) {
  words[0] = os::program_folder() / "drover-lifecycle";
  complain("Error: {}\n", os::replace_process(std::move(words)).value().message);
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
  if (!words.empty() && words[0] == "lifecycle") return hand_over_to_lifecycle(std::move(words));
  return run_one_of(all_commands(), words);
}

}  // namespace drover::cli
