#include "io/os/archive.h"

#include <unistd.h>

#include "io/os/directory.h"
#include "io/os/system.h"

namespace drover::os {

Status archive_log(const Path& path, int most_kept) {
  const std::string stem = path.stem().native() + "-";
  const std::string extension = path.has_extension() ? path.extension() : ".log";
  const Path older = path.parent_path() /
                     fmt::format("{}{}{}", stem, wall_time().time_since_epoch().count(), extension);
  if (rename(path.c_str(), older.c_str()) != 0 && errno != ENOENT)
    return system_error(older.native());
  Strings names = TRY(TRY(Directory::open(path.parent_path())).list(""));
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(stem) || Path(name).extension() != extension ||
           !parse_integer<std::int64_t>(Path(name).stem().native().substr(stem.size()));
  });
  for (int i = 0; most_kept > 0 && i < std::ssize(names) - most_kept; ++i)
    unlink((path.parent_path() / names[i]).c_str());
  return {};
}

}  // namespace drover::os
