// alloc logs and alloc fs.

#include <algorithm>
#include <future>

#include "base/base64.h"
#include "cli/output.h"
#include "cli/reports.h"

namespace drover::cli {
namespace {

// Under -job, the argument names a job, and its newest allocation is taken, a running one if any.
Result<std::string> choose_alloc(Session& session, const Invocation& invocation) {
  if (!invocation.on("job")) return session.find_alloc(invocation.argument(0));
  const std::string job = TRY(session.find_job(invocation.argument(0)));
  const Json allocs = TRY(session.get(job_path(job, "/allocations")));
  const Json* best = nullptr;
  for (const Json& alloc : items_of(allocs)) {
    if (invocation.value("group", text_at(alloc, "TaskGroup")) != text_at(alloc, "TaskGroup"))
      continue;
    if (best == nullptr || text_at(alloc, "ClientStatus") == "running" ||
        text_at(*best, "ClientStatus") != "running")
      best = &alloc;
  }
  if (best == nullptr) return not_found("job {} has no such allocation", quote(job));
  return text_at(*best, "ID");
}

// Passes on the data of a stream of JSON frames, which follow each other with no separator.
Status copy_frames(const Session& session, const std::string& path, const StringMap& query,
                   const net::BodySink& sink) {
  std::string pending;
  return session.stream(path, query, [&](std::string_view bytes) {
    pending += bytes;
    for (std::size_t end = 0; (end = pending.find('}', end)) != std::string::npos;) {
      const Result<Json> frame = parse_json(std::string_view(pending).substr(0, ++end));
      if (!frame) continue;  // That brace was in the file's name.
      sink(decode_base64(text_at(*frame, "Data")).value_or(""));
      pending.erase(0, std::exchange(end, 0));
    }
  });
}

// How many bytes from the end hold the last `lines` lines.
Result<std::size_t> size_of_last_lines(const Session& session, const std::string& path,
                                       StringMap query, std::int64_t lines) {
  query["origin"] = "end";
  query["follow"] = "false";
  for (std::size_t window = 16384;; window *= 4) {
    query["offset"] = std::to_string(window);
    std::string text;
    TRY(copy_frames(session, path, query, [&](std::string_view bytes) { text += bytes; }));
    std::int64_t seen = 0;
    for (std::size_t size = 1; size < text.size() && lines > 0; ++size) {
      if (text[text.size() - size - 1] == '\n' && ++seen == lines) return size;
    }
    if (lines == 0 || text.size() < window) return lines == 0 ? 0 : text.size();
  }
}

Status copy_to(std::FILE* out, const Session& session, const std::string& path, StringMap query,
               const Invocation& invocation) {
  if (invocation.on("tail") || invocation.given("n") || invocation.given("c")) {
    query["offset"] = invocation.given("c")
                          ? std::to_string(TRY(invocation.number("c", 0)))
                          : std::to_string(TRY(size_of_last_lines(
                                session, path, query, TRY(invocation.number("n", 10)))));
    query["origin"] = "end";
  }
  query["follow"] = invocation.value("f", "false");
  return copy_frames(session, path, query,
                     [out](std::string_view bytes) { write_raw(out, bytes); });
}

Result<std::string> choose_task(const Json& alloc, const Invocation& invocation) {
  std::string named = invocation.value("task", invocation.argument(1));
  if (!named.empty()) return named;
  Strings tasks;
  for (const auto& task : fields_at(alloc, "TaskResources")) tasks.emplace_back(task.key());
  if (tasks.size() == 1) return tasks[0];
  return invalid("the allocation has several tasks, so name one: {}", join(tasks, ", "));
}

ExitCode logs(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(choose_alloc(session, invocation));
  const std::string task = TRY(choose_task(TRY(session.get("allocation/" + id)), invocation));
  if (invocation.on("f")) {
    TRY(session.await("allocation/" + id, [](const Json& alloc) {
      return text_at(alloc, "ClientStatus") != "pending";
    }));
  }
  const auto copy = [&](const char* type, std::FILE* out) {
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

void print_entries(std::span<const Json> entries, const Invocation& invocation) {
  Rows rows{{"Mode", "Size", "Modified Time", "Name"}};
  for (const Json& entry : entries) {
    rows.push_back(
        {cell(entry, "FileMode"),
         invocation.on("H") ? cell(entry, "Size") : format_bytes(number_at(entry, "Size")),
         time_cell(entry, "ModTime"),
         cell(entry, "Name") + (flag_at(entry, "IsDir") && cell(entry, "Name") != "/" ? "/" : "")});
  }
  print_table("", rows);
}

ExitCode files(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(choose_alloc(session, invocation));
  const StringMap query{{"path", invocation.argument(1)}};
  const Json info = TRY(session.get("client/fs/stat/" + id, query));
  if (!invocation.on("stat") && !flag_at(info, "IsDir")) {
    TRY(copy_to(stdout, session, "client/fs/stream/" + id, query, invocation));
    return 0;
  }
  const Json shown = invocation.on("stat") ? info : TRY(session.get("client/fs/ls/" + id, query));
  if (invocation.on("json")) return print_json(shown);
  print_entries(shown.is_array() ? items_of(shown) : std::span(&shown, 1), invocation);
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
