// All the commands of `drover`.

#include <algorithm>

#include "io/os/spawn.h"
#include "programs/cli/help.h"
#include "programs/cli/output.h"

namespace drover::cli {

Commands all_commands() {
  Commands all{
      {.name = "lifecycle", .summary = "Hold AWS termination hooks until nodes are drained"}};
  for (const auto part : {agent_commands,
                          job_submit_commands,
                          job_change_commands,
                          job_launch_commands,
                          job_stop_commands,
                          job_status_commands,
                          job_set_commands,
                          job_set_status_commands,
                          alloc_commands,
                          alloc_file_commands,
                          alloc_exec_commands,
                          job_log_commands,
                          eval_commands,
                          deployment_commands,
                          service_commands,
                          variable_commands,
                          node_commands,
                          node_change_commands,
                          drain_commands,
                          scope_commands,
                          scheduler_commands,
                          cluster_commands,
                          server_commands,
                          backup_commands,
                          acl_commands,
                          tls_commands,
                          shell_commands,
                          job_restart_commands,
                          job_tag_commands,
                          scaling_commands,
                          lock_commands,
                          raw_api_commands,
                          format_commands,
                          acl_role_commands,
                          acl_auth_method_commands,
                          login_commands,
                          keyring_commands,
                          setup_vault_commands}) {
    std::ranges::move(part(), std::back_inserter(all));
  }
  std::ranges::sort(all, {}, &Command::name);
  return with_examples(std::move(all));
}

Strings spelled_out(Strings words) {
  static const StringMap kParents{{"run", "job"},      {"stop", "job"},  {"plan", "job"},
                                  {"validate", "job"}, {"init", "job"},  {"inspect", "job"},
                                  {"logs", "alloc"},   {"fs", "alloc"},  {"exec", "alloc"},
                                  {"checks", "alloc"}, {"action", "job"}};
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("-help");
  }
  if (words.empty()) return words;
  if (words[0] == "-v" || words[0] == "-version" || words[0] == "--version") words[0] = "version";
  if (const std::string* parent = lookup(kParents, words[0])) words.insert(words.begin(), *parent);
  return words;
}

// The lifecycle commands are a separate program, because libcurl would double the start-up time of
// every command.
int hand_over_to_lifecycle(Strings words) {
  words.insert(words.begin(), os::program_folder() / "drover-lifecycle");
  print_error(os::replace_process(std::move(words)).value().message);
  return 1;
}

Flag json_flag() { return {"json", "", "Print JSON.", true}; }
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
  const bool completes = !words.empty() && words[0] == kCompleteWord;
  const std::size_t first = completes ? 1 : 0;
  if (completes && words.size() < 3)
    return print_completions(all_commands(), {words.begin() + 1, words.end()});
  const Strings line = spelled_out({words.begin() + (completes ? 1 : 0), words.end()});
  if (line.empty() || line[0] != "lifecycle")
    return completes ? print_completions(all_commands(), line) : run_one_of(all_commands(), line);
  words.resize(first);
  words.insert(words.end(), line.begin(), line.end());
  return hand_over_to_lifecycle(std::move(words));
}

}  // namespace drover::cli
