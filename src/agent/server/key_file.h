#pragma once

#include "base/cipher.h"
#include "io/os/files.h"

namespace drover::server {

// Holds the key to the variables, in base64.
struct KeyFile {
  os::Path path;
  bool may_be_made = false;  // Whether a missing file may be created, if nothing is encrypted yet.
};

// The advice that ends an error about a missing or wrong key.
constexpr std::string_view kIfKeyIsLost =
    ". If the key is lost for good, -discard-variables deletes the variables and keeps all else";

Result<Cipher> read_key(const KeyFile& file, bool is_in_use);

}  // namespace drover::server
