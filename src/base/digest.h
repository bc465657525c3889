#pragma once

#include <string>
#include <string_view>

namespace drover {

// In hexadecimal. `algorithm` is OpenSSL's name, as in "SHA256". Empty if it does not offer that.
std::string digest(const char* algorithm, std::string_view bytes);

}  // namespace drover
