// job logs.

#include "programs/drover/merged_logs.h"

namespace drover::cli {
namespace {

Status check_names(const model::Job& job, const Invocation& invocation) {
  Strings groups;
  Strings tasks;
  for (const model::Group& group : job.task_groups) {
    groups.push_back(group.name);
    for (const model::Task& task : group.tasks) tasks.push_back(task.name);
  }
  return check_log_filters("job", groups, tasks, invocation);
}

ExitCode job_logs(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string path = job_path(TRY(session.find_job(invocation.argument(0))));
  TRY(check_names(TRY(session.get<types::Job>(path)), invocation));
  return print_merged_logs(
      session,
      {path,
       {},
       [](const Json& job) { return from_json<types::JobStub>(job).Status == "dead"; },
       [](const types::AllocationStub& alloc) { return alloc.TaskGroup; }},
      invocation);
}

}  // namespace

Commands job_log_commands() {
  return {{"job logs", "JOB", "Print the output of all a job's tasks, each line labelled",
           "Exits 1 if some log could not be read.", log_flags("the job is dead"), job_logs}};
}

}  // namespace drover::cli
