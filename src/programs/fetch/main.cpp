// drover-fetch: one for each download. Only the agent starts it; see agent/contracts/fetch.h.

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <clocale>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

#include "base/reflect.h"
#include "io/os/system.h"
#include "model/artifact_source.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {
namespace {

// Sends the answer, and kills this process with git and all its children. The agent gave this
// program a session of its own.
[[noreturn]] void finish(const Status& status, const Strings& results = {}) {
  static std::mutex first;
  first.lock();
  const Answer answer{status ? "" : status.error().message,
                      !status && status.error().code == Error::Code::kUnavailable, results};
  JsonWriter out;
  reflect::write<reflect::Keys::kMember>(out, answer);
  std::ignore = os::write_all(kLineFd, out.take());
  if (getsid(0) == getpid()) kill(0, SIGKILL);
  _exit(0);
}

std::int64_t size_of_folder() {
  std::int64_t size = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(".", error);
       !error && entry != end(entry); entry.increment(error)) {
    struct stat status{};
    if (lstat(entry->path().c_str(), &status) == 0) size += status.st_size;
  }
  return size;
}

bool is_clone(const Request& request) {
  const Result<model::Source> source = model::parse_source(request.artifact);
  return source && source->kind == model::Source::Kind::kGit;
}

// git has no limit of its own on what it fetches.
Status check_clone_size(const Rules& rules) {
  if (rules.download_size == 0 || size_of_folder() <= rules.download_size) return {};
  return invalid("it exceeds the http_max_size limit of {}", format_bytes(rules.download_size));
}

std::pair<Duration, std::string_view> time_limit_of(const Request& request) {
  using Kind = model::Source::Kind;
  const Kind kind = model::parse_source(request.artifact).value_or(model::Source{}).kind;
  if (kind == Kind::kGit) return {request.rules.git_time, "git_timeout"};
  if (kind == Kind::kS3) return {request.rules.s3_time, "s3_timeout"};
  if (kind == Kind::kGcs) return {request.rules.gcs_time, "gcs_timeout"};
  return {request.rules.http_time, "http_read_timeout"};
}

// As in Nomad, a job's download does not get the credentials in the agent's environment unless the
// operator passes them on. Where the machine's own are to be asked for is no secret.
void drop_credentials(const Rules& rules) {
  for (const auto& [name, value] : os::environment()) {
    const bool is_for_cloud = name.starts_with("AWS_") || name.starts_with("GOOGLE_");
    if (is_for_cloud && !name.starts_with("AWS_EC2_METADATA_") &&
        std::ranges::count(rules.passed_variables, name) == 0)
      unsetenv(name.c_str());
  }
}

// Returns when the work must be given up.
Status keep_watch(const Request& request) {
  const bool clones = is_clone(request);
  const auto [limit, setting] = time_limit_of(request);
  const Duration began = os::time_since_boot();
  for (pollfd line{kLineFd, POLLIN, 0}; poll(&line, 1, 250) <= 0;) {
    if (limit > 0s && os::time_since_boot() - began > limit)
      return unavailable("it timed out at the {} limit of {}", setting, format_duration(limit));
    if (clones) TRY(check_clone_size(request.rules));
  }
  return unavailable("called off");
}

Status serve(const Request& request) try {
  if (fchdir(kFolderFd) != 0) return os::system_error("fchdir");
  if (request.verb == kPack) return pack_disk(request.paths);
  if (request.verb == kUnpack) return unpack_disk();
  TRY(download(request));
  return is_clone(request) ? check_clone_size(request.rules) : Status();
} catch (const std::filesystem::filesystem_error& error) {
  return unavailable("{}: {}", error.path1().native(), error.code().message());
}

Result<Request> read_request() {
  if (fcntl(kLineFd, F_GETFD) < 0) return invalid("no line");
  Request request;
  TRY(reflect::read<reflect::Keys::kMember>(
      TRY(parse_json(TRY(os::read_all(kRequestFd, 8U << 20U, "request")))), request));
  return request;
}

}  // namespace
}  // namespace drover::fetch

int main() {
  using namespace drover::fetch;
  const drover::Result<Request> request = read_request();
  if (!request) {
    std::fputs("drover-fetch is started by a drover agent, not by hand\n", stderr);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::setlocale(LC_CTYPE, "C.UTF-8");  // Otherwise libarchive refuses non-ASCII names.
  umask(022);
  if (request->verb == kDownload) drop_credentials(request->rules);
  std::thread([&] { finish(keep_watch(*request)); }).detach();
  if (request->verb == kDiscover) {
    const drover::Result<drover::Strings> found = discover_on_aws(request->artifact.getter_options);
    finish(found.map([](const drover::Strings&) {}), found.value_or(drover::Strings{}));
  }
  finish(serve(*request));
}
