#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace drover {

// The digest in hexadecimal. `algorithm` is OpenSSL's name, as in "SHA256". Empty if OpenSSL lacks
// that algorithm.
std::string digest(const char* algorithm, std::string_view bytes);

// Its 32 bytes, as they are.
std::string hmac_sha256(std::string_view key, std::string_view message);
std::string to_hex(std::string_view bytes);

// With a new salt. Each step of `cost` doubles the time, and 10 takes about 50 ms.
Result<std::string> bcrypt(const std::string& password, int cost);

}  // namespace drover
