#pragma once

#include <string>
#include <string_view>

namespace drover {

// The digest in hexadecimal. `algorithm` is OpenSSL's name, as in "SHA256". Empty if OpenSSL lacks
// that algorithm.
std::string digest(const char* algorithm, std::string_view bytes);

}  // namespace drover
