// job logs.

#include "programs/drover/merged_logs.h"

namespace drover::cli {
namespace {

Status check_names(const Json& job, const Invocation& invocation) {
  Strings groups;
  Strings tasks;
  for (const Json& group : items_at(job, "TaskGroups")) {
    groups.push_back(text_at(group, "Name"));
    for (const Json& task : items_at(group, "Tasks")) tasks.push_back(text_at(task, "Name"));
  }
  return check_log_filters("job", groups, tasks, invocation);
}

ExitCode job_logs(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string path = job_path(TRY(session.find_job(invocation.argument(0))));
  TRY(check_names(TRY(session.get(path)), invocation));
  return print_merged_logs(session,
                           {path,
                            {},
                            [](const Json& job) { return text_at(job, "Status") == "dead"; },
                            [](const Json& alloc) { return text_at(alloc, "TaskGroup"); }},
                           invocation);
}

}  // namespace

Commands job_log_commands() {
  return {{"job logs", "JOB", "Print the output of all a job's tasks, each line labelled",
           "Exits 1 if some log could not be read.", log_flags("the job is dead"), job_logs}};
}

}  // namespace drover::cli
