// Commands that submit, suspend, resume or delete a job set.

#include <future>
#include <set>

#include "agent/api/types/receipts.h"
#include "formats/set_file.h"
#include "io/os/system.h"
#include "programs/cli/output.h"
#include "programs/drover/job_sets.h"
#include "programs/drover/job_source.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

// HCL is evaluated here, where its variables and files are. YAML is sent unchanged, so that errors
// have the right line numbers.
Result<Json> send_file(Session& session, const std::string& route, SourceFile file,
                       const Invocation& invocation) {
  const formats::SetContext context{session.namespace_name().empty() ? "default"
                                                                     : session.namespace_name()};
  if (formats::is_hcl_set(file.name, file.text)) {
    file.text = to_text(TRY(formats::read_hcl_set(file.name, file.text, file.inputs, context)));
    return session.put_text(route, file.text, {});
  }
  if (invocation.given("var") || invocation.given("var-file"))
    return invalid("only a set in HCL has variables to set");
  Result<Json> reply = session.put_text(route, file.text, {{"filename", file.name}});
  if (reply || reply.error().code != Error::Code::kUnavailable) return reply;
  for (const std::string& warning : TRY(formats::read_sets(file.name, file.text, context)).warnings)
    complain("Warning: {}\n", warning);
  return reply;
}

ExitCode validate_sets(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const Result<Json> reply =
      send_file(session, "validate/jobset", TRY(read_source(invocation)), invocation);
  if (!reply && reply.error().code != Error::Code::kUnavailable) return Failure(reply.error());
  if (reply && invocation.on("json")) return print_json(*reply);
  if (reply) {
    print_warnings(from_json<types::SubmittedSets>(*reply).Warnings);
  } else {
    complain("Warning: the set was not checked against the cluster: {}\n", reply.error().message);
  }
  if (invocation.on("json")) return print_json(JsonObject{{"Warnings", ""}});
  print("Job set validation successful\n");
  return 0;
}

// Tells of each event and each change in a job's state, once.
class Narrator {
 public:
  explicit Narrator(SetHandle& set) : set_(set) {}

  void update(const types::SetStatus& status) {
    constexpr std::size_t kMostJobsNamed = 20;
    constexpr Duration kQuietFor = 3s;
    const std::span<const types::ChildJob> jobs = or_empty(status.jobs);
    for (const types::ChildJob& job : jobs.size() <= kMostJobsNamed ? jobs : jobs.first(0)) {
      const std::string& state = job.state;
      if (std::exchange(states_[job.name], state) != state)
        say(fmt::format("{}: {}", job.name, state));
    }
    for (const types::SetEvent& event : status.events) {
      if (events_.insert(json_text(event)).second)
        say(fmt::format("{}: {}", event.reason, event.message));
    }
    if (last_word_ && os::time_since_boot() - *last_word_ > kQuietFor) {
      last_word_.reset();
      std::ignore = print_waits(set_.session, "jobset", set_.name);
    }
  }

 private:
  void say(const std::string& line) {
    print("    {}\n", line);
    last_word_ = os::time_since_boot();
  }

  SetHandle& set_;
  StringMap states_;
  std::set<std::string> events_;
  std::optional<Duration> last_word_ = os::time_since_boot();
};

Result<bool> await_verdict(SetHandle& set) {
  Narrator narrator(set);
  const types::JobSet last = TRY(set.await([&](const types::JobSet& now) {
    narrator.update(now.status);
    return is_over(now);
  }));
  const std::string verdict = ascii_lower(last.status.terminalState);
  print("==> Job set {} {}\n", quote(set.name),
        verdict.empty() ? "was deleted before its verdict" : "has " + verdict);
  return verdict == "completed";
}

ExitCode run(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  SourceFile file = TRY(read_source(invocation));
  const auto reply = from_json<types::SubmittedSets>(
      TRY(send_file(session, "jobsets", std::move(file), invocation)));
  print_warnings(reply.Warnings);
  std::vector<SetHandle> sets;
  for (const types::SubmittedSet& each : reply.JobSets) {
    session.use_namespace(each.Namespace);
    sets.push_back({session, each.Name, each.UID});
    print("==> Job set {} is submitted\n", quote(sets.back().name));
  }
  // Wait for all sets at once, since one with a short TTL may be deleted before another has ended.
  std::vector<std::future<Result<bool>>> verdicts;
  for (SetHandle& set : sets) {
    if (invocation.on("wait")) {
      verdicts.push_back(std::async(std::launch::async, await_verdict, std::ref(set)));
    } else if (!invocation.on("detach")) {
      TRY(print_waits(set.session, "jobset", set.name));
    }
  }
  bool have_all_completed = true;
  for (std::future<Result<bool>>& verdict : verdicts) have_all_completed &= TRY(verdict.get());
  return have_all_completed ? 0 : 1;
}

Status await_exits(SetHandle& set, std::string_view while_state) {
  std::int64_t shown = 0;
  const auto last = set.await([&](const types::JobSet& now) {
    const std::int64_t members = or_empty(now.status.activeMembers);
    if (std::exchange(shown, members) != members && members > 0)
      print("    {} stopping\n", count_of(members, "member"));
    return members == 0 || now.status.state != while_state;
  });
  return last || last.error().code == Error::Code::kNotFound ? Status() : Failure(last.error());
}

ExitCode suspend(const Invocation& invocation) {
  SetHandle set = TRY(find_set(invocation));
  TRY(set.session.put(set.path("/suspend"), JsonObject{}));
  if (!invocation.on("detach")) TRY(await_exits(set, "suspended"));
  print("==> Job set {} is suspended\n", quote(set.name));
  return 0;
}

ExitCode resume(const Invocation& invocation) {
  SetHandle set = TRY(find_set(invocation));
  TRY(set.session.put(set.path("/resume"), JsonObject{}));
  print("==> Job set {} is resumed\n", quote(set.name));
  return 0;
}

// Deleting takes the set's whole name, since a prefix could one day match another set.
ExitCode remove(const Invocation& invocation) {
  SetHandle set{TRY(Session::open(invocation)), invocation.argument(0), ""};
  if (set.name.empty()) return invalid("the job set's name must not be empty");
  set.uid =
      TRY(set.session.remove<types::SetReceipt>(set.path(), {{"now", invocation.value("now")}}))
          .UID;
  if (!invocation.on("detach")) TRY(await_exits(set, "deleted"));
  print("==> Job set {} is deleted\n", quote(set.name));
  return 0;
}

}  // namespace

Commands job_set_commands() {
  const Flag detach{"detach", "", "Return at once."};
  return {
      {"jobset run", "FILE", "Submit the job sets in a JobSet or Job manifest, or a jobset block",
       "With -wait it exits 0 only if each set completes, and once all members have ended.",
       variable_flags({{"wait", "", "Follow each set to its verdict."}, detach}), run},
      {"jobset validate", "FILE", "Check a job set's file, and report all its mistakes", "",
       variable_flags({json_flag()}), validate_sets},
      {"jobset suspend",
       "NAME",
       "Stop a job set's members, and keep what they have finished",
       "Waits until they have exited.",
       {detach},
       suspend},
      {"jobset resume", "NAME", "Let a suspended job set go on", "", {}, resume},
      {"jobset delete",
       "NAME",
       "Stop a job set, and delete its jobs and their logs",
       "Waits until its members have exited.",
       {detach, {"now", "", "Kill them at once. Shortens a stop under way."}},
       remove}};
}

}  // namespace drover::cli
