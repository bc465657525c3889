#include "io/os/lock.h"

#include <fcntl.h>
#include <sys/file.h>

namespace drover::os {

Result<Fd> lock_folder(const Path& data_dir, std::string_view holder) {
  Fd file = TRY(open_file(data_dir / "lock", O_RDWR | O_CREAT));
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) return system_error(data_dir.native());
  return unavailable("the data_dir {} is in use by another {}", data_dir.native(), holder);
}

}  // namespace drover::os
