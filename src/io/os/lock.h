#pragma once

#include "io/os/files.h"

namespace drover::os {

// Keeps every other `holder` out of a data folder. The kernel drops the lock when this process
// dies, however it dies.
Result<Fd> lock_folder(const Path& data_dir, std::string_view holder);

}  // namespace drover::os
