#include "programs/cli/output.h"
#include "programs/lifecycle/cloud/aws/enrolment.h"
#include "programs/lifecycle/commands.h"

namespace drover::lifecycle {
namespace {

cli::ExitCode enroll(const cli::Invocation& flags) {
  const cloud::aws::Enrolment wanted{TRY(required(flags, "queue-name")),
                                     TRY(required(flags, "notification-role-name")),
                                     flags.value("hook-name", kUsualHookName),
                                     list_flag(flags, "target-scaling-groups"),
                                     TRY(time_flag(flags, "heartbeat-timeout", 1800s)),
                                     flags.on("overwrite"),
                                     flags.on("dry-run")};
  if (wanted.groups.empty()) return invalid("the flag --target-scaling-groups is required");
  if (wanted.heartbeat_timeout < 30s || wanted.heartbeat_timeout > 7200s ||
      wanted.heartbeat_timeout % 1s != 0s)
    return invalid("the flag --heartbeat-timeout takes whole seconds from 30 to 7200");
  if (wanted.queue.ends_with(".fifo")) return invalid("a hook cannot notify a FIFO queue");
  TRY(enroll(*TRY(open_account(flags)), wanted,
             [](const std::string& line) { cli::print("{}\n", line); }));
  cli::print("{}\n", wanted.is_dry_run
                         ? "This dry run has changed nothing."
                         : count_of(std::ssize(wanted.groups), "group") + " enrolled.");
  return 0;
}

}  // namespace

cli::Command enroll_command() {
  return {
      "lifecycle enroll",
      "",
      "Give Auto Scaling groups a termination hook, with its queue and role",
      "It makes only what is missing, so it is safe to run again.",
      {{"region", "NAME", "Default: AWS_REGION."},
       {"queue-name", "NAME", "Required."},
       {"notification-role-name", "NAME", "Lets Auto Scaling send to the queue. Required."},
       {"target-scaling-groups", "A,B", "Required."},
       {"heartbeat-timeout", "TIME", "A hold lasts at most 100 of these, and 48h. Default: 1800."},
       {"hook-name", "NAME", "Default: lifecycle-manager."},
       {"overwrite", "", "Take over a hook of that name which notifies something else."},
       {"dry-run", "", "Print the steps, and change nothing."}},
      enroll,
      false};
}

}  // namespace drover::lifecycle
