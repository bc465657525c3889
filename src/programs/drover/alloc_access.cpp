#include "programs/drover/alloc_access.h"

#include "base/base64.h"

namespace drover::cli {
namespace {

// How many bytes from the end hold the last `lines` lines.
Result<std::size_t> size_of_last_lines(const Session& session, const std::string& path,
                                       StringMap query, std::int64_t lines) {
  query["origin"] = "end";
  query["follow"] = "false";
  for (std::size_t window = 16384;; window *= 4) {
    query["offset"] = std::to_string(window);
    std::string text;
    TRY(read_frames(session, path, query,
                    [&](const types::FileFrame&, std::string_view bytes) { text += bytes; }));
    std::int64_t seen = 0;
    for (std::size_t size = 1; size < text.size() && lines > 0; ++size) {
      if (text[text.size() - size - 1] == '\n' && ++seen == lines) return size;
    }
    if (lines == 0 || text.size() < window) return lines == 0 ? 0 : text.size();
  }
}

}  // namespace

Result<std::string> choose_alloc(Session& session, const Invocation& invocation) {
  if (!invocation.on("job")) return session.find_alloc(invocation.argument(0));
  return newest_alloc(session, TRY(session.find_job(invocation.argument(0))), invocation);
}

Result<std::string> newest_alloc(Session& session, const std::string& job,
                                 const Invocation& invocation) {
  const auto allocs =
      TRY(session.get<std::vector<types::AllocationStub>>(job_path(job, "/allocations")));
  const types::AllocationStub* best = nullptr;
  for (const types::AllocationStub& alloc : allocs) {
    if (invocation.value("group", alloc.TaskGroup) != alloc.TaskGroup) continue;
    if (best == nullptr || alloc.ClientStatus == "running" || best->ClientStatus != "running")
      best = &alloc;
  }
  if (best == nullptr) return not_found("job {} has no such allocation", quote(job));
  return best->ID;
}

Result<std::string> choose_task(const types::Allocation& alloc, std::string named) {
  if (!named.empty()) return named;
  Strings tasks;
  for (const auto& task : alloc.TaskResources) tasks.emplace_back(task.name);
  if (tasks.size() == 1) return tasks[0];
  return invalid("the allocation has several tasks, so name one: {}", join(tasks, ", "));
}

Status read_frames(const Session& session, const std::string& path, const StringMap& query,
                   const FrameSink& sink) {
  std::string pending;
  return session.stream(path, query, [&](std::string_view bytes) {
    pending += bytes;
    for (std::size_t end = 0; (end = pending.find('}', end)) != std::string::npos;) {
      const Result<Json> json = parse_json(std::string_view(pending).substr(0, ++end));
      if (!json) continue;  // That brace was inside the file's name.
      const auto frame = from_json<types::FileFrame>(*json);
      sink(frame, decode_base64(frame.Data).value_or(""));
      pending.erase(0, std::exchange(end, 0));
    }
  });
}

Status aim_at_tail(const Session& session, const std::string& path, StringMap& query,
                   const Invocation& invocation) {
  if (!invocation.on("tail") && !invocation.given("n") && !invocation.given("c")) return {};
  const std::string offset = invocation.given("c")
                                 ? std::to_string(TRY(invocation.number("c", 0)))
                                 : std::to_string(TRY(size_of_last_lines(
                                       session, path, query, TRY(invocation.number("n", 10)))));
  query["offset"] = offset;
  query["origin"] = "end";
  return {};
}

}  // namespace drover::cli
