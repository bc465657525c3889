#pragma once

#include "io/os/files.h"

namespace drover::os {

// Renames a log file as in "audit-1767225600000000000.log", and deletes all but the newest
// `most_kept` files that are named so. 0 keeps them all.
Status archive_log(const Path& path, int most_kept);

}  // namespace drover::os
