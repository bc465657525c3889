#include "io/os/log_outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "io/os/archive.h"
#include "io/os/system.h"

namespace drover::log {

namespace {

class LogFile {
 public:
  explicit LogFile(FileSettings settings) : settings_(std::move(settings)) {}

  Status open() {
    file_ = TRY(os::open_file(settings_.path, O_WRONLY | O_CREAT | O_APPEND, 0640));
    size_ = lseek(file_.get(), 0, SEEK_END);
    // Its age counts from its birth, so that reloads do not put off its rotation.
    struct statx status{};
    const bool has_birth = statx(file_.get(), "", AT_EMPTY_PATH, STATX_BTIME, &status) == 0 &&
                           (status.stx_mask & STATX_BTIME) != 0;
    begun_at_ = has_birth ? Instant(std::chrono::seconds(status.stx_btime.tv_sec) +
                                    Duration(status.stx_btime.tv_nsec))
                          : os::wall_time();
    return {};
  }

  // What cannot be written is lost, though standard error has it too.
  void append(const Entry& entry) {
    const bool is_full =
        (settings_.rotate_bytes > 0 && size_ >= settings_.rotate_bytes) ||
        (settings_.rotate_duration > 0s && entry.time - begun_at_ >= settings_.rotate_duration);
    if (is_full && size_ > 0 && os::archive_log(settings_.path, settings_.rotate_max_files))
      file_.close();
    if (!file_ && !open()) return;
    const std::string line = entry.line(settings_.as_json);
    if (os::write_all(file_.get(), line)) size_ += std::ssize(line);
  }

 private:
  FileSettings settings_;
  os::Fd file_;
  std::int64_t size_ = 0;
  Instant begun_at_;
};

}  // namespace

Result<Output> file_output(FileSettings settings) {
  TRY(os::make_directory(settings.path.parent_path(), 0750));
  const auto file = std::make_shared<LogFile>(std::move(settings));
  TRY(file->open());
  return std::bind_front(&LogFile::append, file);
}

Result<int> syslog_facility(std::string_view name) {
  const Strings names = split(
      "kern user mail daemon auth syslog lpr news uucp cron authpriv ftp - - - - "
      "local0 local1 local2 local3 local4 local5 local6 local7",
      " ");
  const auto found = std::ranges::find(names, ascii_lower(name));
  if (found == names.end() || name == "-")
    return invalid("syslog_facility {} is unknown: it is one such as DAEMON or LOCAL0",
                   quote(name));
  return static_cast<int>(found - names.begin()) * LOG_USER;
}

Result<Output> syslog_output(int facility, bool as_json) {
  if (access("/dev/log", W_OK) != 0) return os::system_error("enable_syslog: /dev/log");
  openlog("drover", LOG_PID, facility);
  return [as_json](const Entry& entry) {
    // These are Nomad's priorities, which people's filters expect.
    constexpr std::array kPriorities{LOG_INFO, LOG_NOTICE, LOG_WARNING, LOG_ERR};
    const std::string text = as_json ? entry.line(true) : std::string(entry.message) + "\n";
    syslog(kPriorities.at(static_cast<std::size_t>(entry.level)), "%s", text.c_str());
  };
}

}  // namespace drover::log
