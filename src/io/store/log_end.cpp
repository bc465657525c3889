#include "io/store/log_end.h"

#include <fcntl.h>
#include <unistd.h>

namespace drover::store {
namespace {

struct Note {
  std::int64_t salt = 0;
  std::int64_t frames = 0;
};

// The log's salt changes each time that SQLite restarts the log. It is 0 for an empty log.
std::int64_t salt_of(const os::Fd& log) {
  constexpr off_t kSaltInHeader = 16;
  std::int64_t salt = 0;
  return pread(log.get(), &salt, sizeof salt, kSaltInHeader) == sizeof salt ? salt : 0;
}

}  // namespace

Result<LogEnd> LogEnd::open(const os::Path& database) {
  os::Fd log = TRY(os::open_file(database.native() + "-wal", O_RDONLY));
  return LogEnd(std::move(log), TRY(os::open_file(database.native() + "-end", O_RDWR | O_CREAT)));
}

std::optional<int> LogEnd::noted_frames() const {
  Note note;
  if (pread(note_.get(), &note, sizeof note, 0) != sizeof note || note.salt != salt_of(log_))
    return std::nullopt;
  return static_cast<int>(note.frames);
}

void LogEnd::note(int frames) const {
  const Note note{salt_of(log_), frames};
  std::ignore = pwrite(note_.get(), &note, sizeof note, 0);
}

}  // namespace drover::store
