#include "base/digest.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

namespace drover {

std::string digest(const char* algorithm, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  std::size_t size = 0;
  if (EVP_Q_digest(nullptr, algorithm, nullptr, bytes.data(), bytes.size(), sum.data(), &size) != 1)
    return "";
  return fmt::format("{:02x}", fmt::join(sum.begin(), sum.begin() + size, ""));
}

}  // namespace drover
