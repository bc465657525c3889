// job tag apply and unset.
#include "agent/api/types/jobs.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"

namespace drover::cli {

namespace {

Result<std::string> tag_path(const std::string& id, const Invocation& invocation) {
  if (invocation.value("name").empty()) return invalid("name the tag, with -name");
  return job_path(id, "/versions/" + net::percent_encode(invocation.value("name")) + "/tag");
}

ExitCode apply_tag(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const auto latest = static_cast<std::int64_t>(TRY(session.get<types::Job>(job_path(id))).Version);
  const std::int64_t version = TRY(invocation.number("version", latest));
  TRY(session.put(TRY(tag_path(id, invocation)),
                  {{"Version", version}, {"Description", invocation.value("description")}}));
  print("Job version {} tagged with name {}\n", version, quote(invocation.value("name")));
  return 0;
}

ExitCode unset_tag(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  TRY(session.remove(TRY(tag_path(id, invocation)), {}));
  print("Tag {} removed from job {}\n", quote(invocation.value("name")), quote(id));
  return 0;
}

}  // namespace

Commands job_tag_commands() {
  const Flag name{"name", "NAME", "The tag. It is required."};
  return {{"job tag apply",
           "JOB",
           "Give a job's version a name",
           "A tagged version is kept, and so is its job, until the tag is unset or the job purged.",
           {name,
            {"description", "TEXT", "What the version is."},
            {"version", "N", "Default: the latest."}},
           apply_tag},
          {"job tag unset", "JOB", "Take a tag away", "", {name}, unset_tag}};
}

}  // namespace drover::cli
