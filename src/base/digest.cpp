#include "base/digest.h"

#include <crypt.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>
#include <memory>

namespace drover {

std::string digest(const char* algorithm, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  std::size_t size = 0;
  if (EVP_Q_digest(nullptr, algorithm, nullptr, bytes.data(), bytes.size(), sum.data(), &size) != 1)
    return "";
  return fmt::format("{:02x}", fmt::join(sum.begin(), sum.begin() + size, ""));
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string sum(32, '\0');
  HMAC(EVP_sha256(), key.empty() ? "" : key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(message.data()), message.size(),
       reinterpret_cast<unsigned char*>(sum.data()), nullptr);
  return sum;
}

std::string to_hex(std::string_view bytes) {
  std::string digits;
  for (const unsigned char byte : bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

Result<std::string> bcrypt(const std::string& password, int cost) {
  std::string salt(CRYPT_GENSALT_OUTPUT_SIZE, '\0');
  const auto work = std::make_unique<crypt_data>();
  const bool has_salt = crypt_gensalt_rn("$2a$", cost, nullptr, 0, salt.data(),
                                         static_cast<int>(salt.size())) != nullptr;
  const char* hash =
      has_salt ? crypt_rn(password.c_str(), salt.c_str(), work.get(), sizeof(crypt_data)) : nullptr;
  if (hash == nullptr) return invalid("the password cannot be hashed");
  return hash;
}

}  // namespace drover
