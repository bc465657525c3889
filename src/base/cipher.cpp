#include "base/cipher.h"

#include <openssl/evp.h>

#include <memory>

#include "base/check.h"
#include "base/digest.h"

namespace drover {
namespace {

constexpr std::size_t kTagSize = 16;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// Sealing fills in `tag`, and opening checks it.
std::optional<std::string> transform(bool seals, std::string_view key, std::string_view nonce,
                                     std::string_view label, std::string_view input,
                                     std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner(EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  std::string output(input.size(), '\0');
  auto* out = reinterpret_cast<unsigned char*>(output.data());
  int size = 0;
  const bool is_done =
      EVP_CipherInit_ex(context, EVP_aes_256_gcm(), nullptr, bytes_of(key), bytes_of(nonce),
                        seals ? 1 : 0) == 1 &&
      EVP_CipherUpdate(context, nullptr, &size, bytes_of(label), static_cast<int>(label.size())) ==
          1 &&
      EVP_CipherUpdate(context, out, &size, bytes_of(input), static_cast<int>(input.size())) == 1 &&
      (seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, kTagSize, tag.data()) == 1) &&
      EVP_CipherFinal_ex(context, out + size, &size) == 1 &&
      (!seals || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, kTagSize, tag.data()) == 1);
  return is_done ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace

Cipher::Cipher(std::string key) : key_(std::move(key)) { CHECK(key_.size() == kKeySize); }

std::string Cipher::seal(std::string_view text, std::string_view label,
                         std::string_view nonce) const {
  CHECK(nonce.size() == kNonceSize);
  std::string tag(kTagSize, '\0');
  const std::optional<std::string> body = transform(true, key_, nonce, label, text, tag);
  CHECK(body.has_value());
  return std::string(nonce) + tag + *body;
}

std::string Cipher::seal(std::string_view text, std::string_view label) const {
  const std::string nonce = hmac_sha256(hmac_sha256(key_, label), text);
  return seal(text, label, std::string_view(nonce).substr(0, kNonceSize));
}

std::optional<std::string> Cipher::open(std::string_view sealed, std::string_view label) const {
  if (sealed.size() < kNonceSize + kTagSize) return std::nullopt;
  std::string tag(sealed.substr(kNonceSize, kTagSize));
  return transform(false, key_, sealed.substr(0, kNonceSize), label,
                   sealed.substr(kNonceSize + kTagSize), tag);
}

}  // namespace drover
