#include "base/base64.h"

#include <openssl/evp.h>

#include "base/text.h"

namespace drover {

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string encode_base64_url(std::string_view bytes) {
  return replace_all(replace_all(encode_base64(bytes), "+", "-"), "/", "_");
}

std::optional<std::string> decode_base64(std::string_view text) {
  const std::string line = replace_all(replace_all(text, "\n", ""), "\r", "");
  const std::size_t padding = line.size() - std::min(line.find('='), line.size());
  if (line.size() % 4 != 0 || padding > 2) return std::nullopt;
  std::string bytes(line.size() / 4 * 3, '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(line.data()),
                                   static_cast<int>(line.size()));
  if (size != std::ssize(bytes)) return std::nullopt;
  bytes.resize(bytes.size() - padding);  // OpenSSL decodes the padding as zeros.
  return bytes;
}

}  // namespace drover
