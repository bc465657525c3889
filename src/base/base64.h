#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace drover {

std::string encode_base64(std::string_view bytes);
std::string encode_base64_url(std::string_view bytes);  // With "-" and "_", and padded.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace drover
