#pragma once

#include "base/cipher.h"
#include "os/files.h"

namespace drover::server {

// Holds the key to the variables, in base64.
struct KeyFile {
  os::Path path;
  bool may_be_made = false;  // If it is missing, and nothing has been sealed yet.
};

Result<Cipher> read_key(const KeyFile& file, bool is_in_use);

}  // namespace drover::server
