#pragma once

// The shim uses this too, so it depends on nothing else in Drover.

#include <string>

#include "io/os/fd.h"

namespace drover::os {

// Connects to a Unix socket's path, or to "IP PORT", within half a second. The socket does not
// block. On failure it is empty, and errno says why.
Fd dial(const std::string& address);

}  // namespace drover::os
