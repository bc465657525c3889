// Routes that read an allocation's files and logs.

#include "agent/api/types/files.h"

#include <algorithm>
#include <limits>

#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "agent/client/tail.h"
#include "base/base64.h"

namespace drover::api {
namespace {

using client::AllocFiles;
using client::FileInfo;
using client::Tail;

// Sends a file or a log, one chunk at a time, so that a slow reader costs no memory.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  struct Options {
    bool framed = false;                    // As Nomad's JSON frames, not as plain bytes.
    std::function<bool()> more_may_come{};  // Unset to end at the end of the data.
    std::int64_t limit = std::numeric_limits<std::int64_t>::max();
    std::shared_ptr<void> files_lease{};
  };

  static void start(Call& call, Tail tail, Options options) {
    const net::Response head =
        call.response("", options.framed ? "application/json" : "text/plain; charset=utf-8");
    const auto stream = std::make_shared<Stream>(call, std::move(tail), std::move(options));
    call.exchange().begin(head, [stream] { stream->pump(); });
  }

  Stream(Call& call, Tail tail, Options options)
      : call_(call.shared_from_this()), tail_(std::move(tail)), options_(std::move(options)) {}

 private:
  static constexpr std::int64_t kChunkSize = 64 << 10;
  static constexpr Duration kPollInterval = 50ms;
  static constexpr int kPollsPerHeartbeat = 20;

  void pump() {
    // Check this before the read, so that the last output of a task that has just ended is not
    // missed.
    const bool may_wait = options_.more_may_come && options_.more_may_come();
    const Result<Tail::Chunk> chunk = tail_.read(std::min(kChunkSize, options_.limit));
    if (!chunk) return;  // Closing without the final chunk tells the client of the error.
    if (!chunk->data.empty() || !chunk->event.empty()) {
      options_.limit -= std::ssize(chunk->data);
      deleted_ = chunk->event == "file deleted";
      send(options_.framed ? frame(*chunk) : chunk->data);
    } else if (!may_wait) {
      call_->exchange().end();
    } else if (++idle_polls_ % kPollsPerHeartbeat == 0 && options_.framed) {
      send("{}");
    } else {
      pause();
    }
  }

  static std::string frame(const Tail::Chunk& chunk) {
    types::FileFrame view{encode_base64(chunk.data), chunk.file, chunk.offset};
    if (!chunk.event.empty()) view.FileEvent = chunk.event;
    return json_text(view);
  }

  void send(const std::string& bytes) {
    call_->exchange().write(bytes, [self = shared_from_this()] {
      if (self->deleted_) {
        self->call_->exchange().end();
      } else {
        self->pump();
      }
    });
  }

  void pause() {
    if (!std::exchange(watching_, true)) {
      call_->exchange().on_hangup([weak = weak_from_this()] {
        if (const auto self = weak.lock()) self->hung_up_ = true;
      });
    }
    call_->agent().loop.after(kPollInterval, [self = shared_from_this()] {
      if (!self->hung_up_) self->pump();
    });
  }

  std::shared_ptr<Call> call_;
  Tail tail_;
  Options options_;
  bool deleted_ = false;
  int idle_polls_ = 0;
  bool watching_ = false;
  bool hung_up_ = false;
};

Result<AllocFiles> files_of(const Call& call) {
  const Uuid id = TRY(local_alloc(call))->assignment.id;
  return AllocFiles::open(call.agent().client->alloc_root() / id.text());
}

Result<Tail::Start> start_of(const Call& call) {
  const std::string origin = call.parameter("origin", "start");
  if (origin != "start" && origin != "end") return invalid("origin must be start or end");
  Tail::Start start{TRY(call.number("offset")), origin == "end"};
  if (!call.parameter("file").empty()) start.file = TRY(call.number("file"));
  return start;
}

// As Go prints a mode.
std::string mode_text(mode_t mode) {
  std::string text = S_ISDIR(mode)    ? "d"
                     : S_ISLNK(mode)  ? "L"
                     : S_ISFIFO(mode) ? "p"
                     : S_ISSOCK(mode) ? "S"
                                      : "";
  if ((mode & S_ISVTX) != 0) text += 't';
  if (text.empty()) text = "-";
  for (unsigned bit = 0; bit < 9; ++bit)
    text += (mode & (0400U >> bit)) != 0 ? "rwx"[bit % 3] : '-';
  return text;
}

types::FileInfo info_view(const FileInfo& file) {
  return {.Name = file.name,
          .IsDir = S_ISDIR(file.mode),
          .Size = file.size,
          .FileMode = mode_text(file.mode),
          .ModTime = file.modified};
}

Status stat_file(Call& call) {
  call.reply(json_text(info_view(TRY(TRY(files_of(call)).stat(call.parameter("path"))))));
  return {};
}

Status list_files(Call& call) {
  // A task can create any number of files, so the listing runs off the loop.
  call.agent().blocking_tasks.run(
      [files = std::make_shared<AllocFiles>(TRY(files_of(call))), path = call.parameter("path")]()
          -> Result<std::string> { return json_text(views_of(TRY(files->list(path)), info_view)); },
      [self = call.shared_from_this()](Result<std::string> json) {
        if (json) {
          self->reply(*std::move(json));
        } else {
          self->refuse(json.error());
        }
      });
  return {};
}

Result<Tail> tail_of_file(const Call& call) {
  return Tail::of_file(TRY(files_of(call)), call.parameter("path"), TRY(start_of(call)));
}

Status read_file(Call& call) {
  Stream::Options options;
  if (const std::int64_t limit = TRY(call.number("limit")); limit > 0) options.limit = limit;
  Stream::start(call, TRY(tail_of_file(call)), std::move(options));
  return {};
}

Status stream_file(Call& call) {
  Stream::Options options{.framed = true};
  if (TRY(call.flag("follow", true)))
    options.more_may_come = [&call] { return local_alloc(call).has_value(); };
  Stream::start(call, TRY(tail_of_file(call)), std::move(options));
  return {};
}

Status stream_log(Call& call) {
  const std::string task = TRY(local_task(call))->status.name;
  const std::string type = call.parameter("type");
  if (type != "stdout" && type != "stderr") return invalid("must provide log type (stdout/stderr)");
  const node::Alloc& alloc = *TRY(local_alloc(call));
  const model::Job& job = call.agent().client->runner().job_of(alloc);
  if (job.find_group(alloc.assignment.group)->find_task(task)->log_config.disabled)
    return not_found("the logs of task {} are disabled", quote(task));
  Stream::Options options{.framed = !TRY(call.flag("plain"))};
  // Keep the files, because a set with a TTL of 0 is collected while its last lines are still being
  // sent.
  options.files_lease = call.agent().client->keep_files(alloc.assignment.id);
  // Nomad follows a log for ever, and its command line expects that. Drover's command line sends
  // `until_dead` to stop when the task does.
  const bool until_dead = TRY(call.flag("until_dead"));
  if (TRY(call.flag("follow"))) {
    options.more_may_come = [&call, until_dead] {
      const Result<const node::Task*> now = local_task(call);
      return now && !(until_dead && (*now)->dead());
    };
  }
  Stream::start(call, TRY(Tail::of_log(TRY(files_of(call)), task, type, TRY(start_of(call)))),
                std::move(options));
  return {};
}

}  // namespace

Routes file_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/client/fs/stat/*", stat_file, of_alloc("read-fs"), Target::kAllocsNode},
          {kRead, "/v1/client/fs/ls/*", list_files, of_alloc("read-fs"), Target::kAllocsNode},
          {kRead, "/v1/client/fs/cat/*", read_file, of_alloc("read-fs"), Target::kAllocsNode},
          {kRead, "/v1/client/fs/readat/*", read_file, of_alloc("read-fs"), Target::kAllocsNode},
          {kRead, "/v1/client/fs/stream/*", stream_file, of_alloc("read-fs"), Target::kAllocsNode},
          {kRead, "/v1/client/fs/logs/*", stream_log, of_alloc("read-logs"), Target::kAllocsNode}};
}

}  // namespace drover::api
