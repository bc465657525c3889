// alloc logs and alloc fs.

#include <unistd.h>

#include <algorithm>
#include <future>

#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/alloc_access.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

Status copy_to(std::FILE* out, const Session& session, const std::string& path, StringMap query,
               const Invocation& invocation) {
  TRY(aim_at_tail(session, path, query, invocation));
  query["follow"] = invocation.value("f", "false");
  // A frame may end inside a character or an escape sequence, so a terminal gets a partial line
  // only once it is complete, or after a pause.
  constexpr std::size_t kLongestLine = 1U << 20U;
  const bool is_terminal = isatty(fileno(out)) == 1;
  std::string unsent;
  const Status copied =
      read_frames(session, path, query, [&](const types::FileFrame&, std::string_view bytes) {
        unsent += bytes;
        const bool may_wait = is_terminal && !bytes.empty() && unsent.size() < kLongestLine;
        const std::size_t end = may_wait ? unsent.rfind('\n') + 1 : unsent.size();
        write_log(out, std::string_view(unsent).substr(0, end));
        unsent.erase(0, end);
      });
  write_log(out, unsent);
  return copied;
}

ExitCode logs(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(choose_alloc(session, invocation));
  const std::string task = TRY(choose_task(TRY(session.get<types::Allocation>("allocation/" + id)),
                                           invocation.value("task", invocation.argument(1))));
  if (invocation.on("f")) {
    bool has_said = false;
    TRY(session.await<types::AllocationStub>(
        "allocation/" + id, [&](const types::AllocationStub& alloc) {
          const bool is_pending = alloc.ClientStatus == "pending";
          if (is_pending && isatty(STDERR_FILENO) == 1 && !std::exchange(has_said, true))
            complain("Waiting for it to start. For the reason, run: drover why {}\n",
                     id.substr(0, 8));
          return !is_pending;
        }));
  }
  // Each thread has its own session, since a request may move it on to another agent.
  const auto copy = [&, session](const char* type, std::FILE* out) {
    return copy_to(out, session, "client/fs/logs/" + id,
                   {{"task", task}, {"type", type}, {"until_dead", "true"}}, invocation);
  };
  const bool both = invocation.on("stdout") == invocation.on("stderr") &&
                    (invocation.on("f") || invocation.on("stdout"));
  std::future<Status> errors;
  if (both) errors = std::async(std::launch::async, copy, "stderr", stderr);
  TRY(copy(!both && invocation.on("stderr") ? "stderr" : "stdout", stdout));
  if (both) TRY(errors.get());
  return 0;
}

void print_entries(const std::vector<types::FileInfo>& entries, const Invocation& invocation) {
  Rows rows{{"Mode", "Size", "Modified Time", "Name"}};
  for (const types::FileInfo& entry : entries) {
    rows.push_back(
        {entry.FileMode,
         invocation.on("H") ? cell(entry.Size) : format_bytes(static_cast<double>(entry.Size)),
         time_cell(entry.ModTime),
         cell(entry.Name) + (entry.IsDir && cell(entry.Name) != "/" ? "/" : "")});
  }
  print_table("", rows);
}

ExitCode files(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(choose_alloc(session, invocation));
  const StringMap query{{"path", invocation.argument(1)}};
  const Json info = TRY(session.get("client/fs/stat/" + id, query));
  if (!invocation.on("stat") && !from_json<types::FileInfo>(info).IsDir) {
    if (invocation.on("json")) return invalid("for a file, -json goes only with -stat");
    TRY(copy_to(stdout, session, "client/fs/stream/" + id, query, invocation));
    return 0;
  }
  const Json shown = invocation.on("stat") ? info : TRY(session.get("client/fs/ls/" + id, query));
  if (invocation.on("json")) return print_json(shown);
  print_entries(shown.is_array() ? from_json<std::vector<types::FileInfo>>(shown)
                                 : std::vector{from_json<types::FileInfo>(shown)},
                invocation);
  return 0;
}

Flags reading_flags(Flags flags) {
  flags.insert(flags.end(),
               {{"f", "", "Keep printing what is added."},
                {"tail", "", "Begin near the end: at the last 10 lines, unless -n or -c is given."},
                {"n", "LINES", "Begin this many lines from the end."},
                {"c", "BYTES", "Begin this many bytes from the end."},
                {"job", "", "ALLOC names a job: take its newest running allocation."},
                {"group", "NAME", "With -job, choose within this group."},
                verbose_flag()});
  return flags;
}

}  // namespace

Commands alloc_file_commands() {
  return {{"alloc logs", "ALLOC [TASK]", "Print a task's output",
           "With -f alone, it follows both streams until the task has ended.",
           reading_flags({{"stdout", "", "Standard output, which is the default."},
                          {"stderr", "", "Standard error."},
                          {"task", "NAME", "The same as the TASK argument."}}),
           logs},
          {"alloc fs", "ALLOC [PATH]", "List or print an allocation's files",
           "Tasks' secrets and private folders cannot be read.",
           reading_flags({{"stat", "", "Describe the file instead."},
                          {"H", "", "Give sizes in bytes."},
                          json_flag()}),
           files}};
}

}  // namespace drover::cli
