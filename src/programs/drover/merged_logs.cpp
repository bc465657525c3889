#include "programs/drover/merged_logs.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "base/json_writer.h"
#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/drover/alloc_access.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

constexpr std::size_t kMostFollowed = 1000;  // Each takes a thread and a connection.
constexpr Duration kRetryAfter = 500ms;

// One stream of one task.
struct Log {
  std::string alloc;
  std::string task;
  std::string stream;
  std::string label;
  bool is_new = false;  // It began after this command did, so -n does not apply.
};

// Prints whole lines, so that those of two logs never mix.
class Lines {
 public:
  Lines(const Log& log, bool as_json) : log_(log), as_json_(as_json) {}

  void add(std::string_view bytes) {
    constexpr std::size_t kLongest = 1U << 20U;
    begun_ += bytes;
    std::string text;
    std::size_t start = 0;
    for (std::size_t end = 0; (end = begun_.find('\n', start)) != std::string::npos;
         start = end + 1)
      text += labelled(trim_return(std::string_view(begun_).substr(start, end - start)));
    begun_.erase(0, start);
    static std::mutex turn;
    if (const std::scoped_lock lock(turn); !text.empty())
      write_log(log_.stream == "stderr" && !as_json_ ? stderr : stdout, text);
    if (begun_.size() > kLongest) finish();
  }
  void finish() {
    if (!begun_.empty()) add("\n");
  }

 private:
  static std::string_view trim_return(std::string_view line) {
    return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
  }

  [[nodiscard]] std::string labelled(std::string_view line) const {
    if (!as_json_) return fmt::format("{} | {}\n", log_.label, line);
    return harmless_json(json_object([&](JsonWriter& out) {
             out.field("AllocID", log_.alloc)
                 .field("Task", log_.task)
                 .field("Stream", log_.stream)
                 .field("Text", line);
           })) +
           "\n";
  }

  const Log& log_;
  bool as_json_;
  std::string begun_;
};

bool is_worth_waiting_for(Session& session, const std::string& id) {
  const auto alloc = session.get<types::AllocationStub>("allocation/" + id);
  return alloc ? !has_ended(*alloc) : alloc.error().code == Error::Code::kUnavailable;
}

// When following a log, the copy resumes at the exact byte at which a connection broke.
Status copy(Session session, const Log& log, const Invocation& invocation) {
  const std::string path = "client/fs/logs/" + log.alloc;
  StringMap query{{"task", log.task}, {"type", log.stream}, {"until_dead", "true"}};
  bool is_aimed = log.is_new;
  Lines lines(log, invocation.on("json"));
  for (bool may_go_on = invocation.on("f");; std::this_thread::sleep_for(kRetryAfter)) {
    Status copied = is_aimed ? Status() : aim_at_tail(session, path, query, invocation);
    is_aimed = copied.has_value();
    query["follow"] = invocation.value("f", "false");
    if (copied) {
      copied = read_frames(session, path, StringMap(query),
                           [&](const types::FileFrame& frame, std::string_view data) {
                             if (data.empty()) return;
                             lines.add(data);
                             query["origin"] = "start";
                             query["file"] = split(frame.File, ".").back();
                             query["offset"] = std::to_string(frame.Offset);
                           });
    }
    if (copied || !may_go_on) {
      lines.finish();
      return copied;
    }
    may_go_on = is_worth_waiting_for(session, log.alloc);  // An ended allocation gets one last try.
  }
}

std::vector<Log> logs_of(const std::vector<types::AllocationStub>& allocs, const LogSource& source,
                         const Invocation& invocation) {
  std::vector<const types::AllocationStub*> oldest_first;
  oldest_first.reserve(allocs.size());
  for (const types::AllocationStub& alloc : allocs) oldest_first.push_back(&alloc);
  std::ranges::sort(oldest_first, {}, [](const types::AllocationStub* alloc) {
    return std::pair(alloc->CreateIndex, alloc->Name);
  });
  std::vector<Log> logs;
  for (const types::AllocationStub* alloc : oldest_first) {
    const std::string& group = alloc->TaskGroup;
    const std::string& name = alloc->Name;
    for (const auto& task : or_empty(alloc->TaskStates)) {
      if (invocation.value("group", group) != group ||
          invocation.value("task", task.name) != task.name || !task.value.StartedAt)
        continue;
      const std::string label =
          fmt::format("{}{}.{} {}", source.label(*alloc), name.substr(name.rfind('[')), task.name,
                      id_cell(alloc->ID, invocation.on("verbose")));
      for (const char* stream : {"stdout", "stderr"}) {
        if (invocation.on(stream) || invocation.on("stdout") == invocation.on("stderr"))
          logs.push_back({alloc->ID, task.name, stream, label});
      }
    }
  }
  return logs;
}

bool is_gone(Session session, const std::string& id) {
  const auto alloc = session.get<types::AllocationStub>("allocation/" + id);
  return !alloc && alloc.error().code == Error::Code::kNotFound;
}

// True if it was copied whole.
bool copy_or_complain(const Session& session, const Log& log, const Invocation& invocation) {
  const Status copied = copy(session, log, invocation);
  // With a TTL of 0, a log is deleted as soon as its task ends, so a missing log is no error when
  // following.
  if (!copied && invocation.on("f") && is_gone(session, log.alloc)) return true;
  if (!copied)
    complain("Cannot read the {} of {}: {}\n", log.stream, log.label, copied.error().message);
  return copied.has_value();
}

bool is_known_to_be_dead(Session& session, const LogSource& source) {
  const Result<Json> state = session.get(source.path, source.query);
  return state ? source.is_over(*state) : state.error().code == Error::Code::kNotFound;
}

// Removes the finished copies. Returns false if any of them was incomplete.
bool drop_finished(std::vector<std::future<bool>>& copies) {
  bool are_whole = true;
  std::erase_if(copies, [&](std::future<bool>& each) {
    if (each.wait_for(0s) != std::future_status::ready) return false;
    are_whole = each.get() && are_whole;
    return true;
  });
  return are_whole;
}

bool follow(Session& session, const LogSource& source, const Invocation& invocation) {
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  std::vector<std::future<bool>> copies;
  bool is_whole = true;
  StringMap wait = source.query;
  for (bool is_first = true, is_dead = false; !is_dead;) {
    // Check this first, so that the list read next is the final one if the source is dead.
    is_dead = is_known_to_be_dead(session, source);
    const auto allocs = session.get<std::vector<types::AllocationStub>>(
        source.path + "/allocations", is_dead ? source.query : wait);
    if (!allocs && allocs.error().code == Error::Code::kForbidden) {
      print_error(allocs.error().message);
      is_whole = false;
      break;
    }
    if (!allocs) {
      std::this_thread::sleep_for(kRetryAfter);
      continue;
    }
    wait["index"] = session.last_index();
    wait["wait"] = "1s";
    is_whole = drop_finished(copies) && is_whole;
    for (Log& log : logs_of(*allocs, source, invocation)) {
      log.is_new = !is_first;
      if ((copies.size() < kMostFollowed || is_dead) &&
          seen.emplace(log.alloc, log.task, log.stream).second)
        copies.push_back(
            std::async(copies.size() < kMostFollowed ? std::launch::async : std::launch::deferred,
                       copy_or_complain, session, log, invocation));
    }
    if (std::exchange(is_first, false) && copies.size() == kMostFollowed)
      complain("Only {} logs are followed at once. Narrow them with -group, -task or -stdout\n",
               kMostFollowed);
  }
  for (std::future<bool>& each : copies) is_whole = each.get() && is_whole;
  return is_whole;
}

}  // namespace

ExitCode print_merged_logs(Session& session, const LogSource& source,
                           const Invocation& invocation) {
  TRY(invocation.number("n", 0));
  if (invocation.on("f")) return follow(session, source, invocation) ? 0 : 1;
  bool is_whole = true;
  for (const Log& log : logs_of(TRY(session.get<std::vector<types::AllocationStub>>(
                                    source.path + "/allocations", source.query)),
                                source, invocation))
    is_whole = copy_or_complain(session, log, invocation) && is_whole;
  return is_whole ? 0 : 1;
}

Flags log_flags(std::string_view until) {
  return {{"f", "", fmt::format("Keep printing, replacements too, until {}.", until)},
          {"n", "LINES", "Begin each log this many lines from its end."},
          {"tail", "", "The same as -n 10."},
          {"group", "NAME", "Only this group."},
          {"task", "NAME", "Only this task."},
          {"stdout", "", "Only standard output."},
          {"stderr", "", "Only standard error."},
          {"json", "", "Print each line as an object, on standard output."},
          verbose_flag()};
}

Status check_log_filters(std::string_view owner, const Strings& groups, const Strings& tasks,
                         const Invocation& invocation) {
  for (const auto& [kind, names] : {std::pair("group", groups), {"task", tasks}}) {
    const std::string name = invocation.value(kind);
    if (invocation.given(kind) && std::ranges::count(names, name) == 0)
      return invalid("the {} has no {} {}.{}", owner, kind, quote(name), did_you_mean(name, names));
  }
  return {};
}

}  // namespace drover::cli
