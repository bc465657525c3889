#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace drover {

// AES-256-GCM. `label` is authenticated but not encrypted: sealed text opens only with the same
// label.
class Cipher {
 public:
  static constexpr std::size_t kKeySize = 32;
  static constexpr std::size_t kNonceSize = 12;

  // Requires: `key` has kKeySize bytes.
  explicit Cipher(std::string key = std::string(kKeySize, '\0'));

  // Requires: `nonce` has kNonceSize bytes, and is never used again with this key.
  [[nodiscard]] std::string seal(std::string_view text, std::string_view label,
                                 std::string_view nonce) const;
  // For code that has no source of chance. The nonce is a keyed digest of the label and the text,
  // so
  // it repeats only when they do.
  [[nodiscard]] std::string seal(std::string_view text, std::string_view label) const;
  // Empty if the key or the label is wrong, or if a byte has changed.
  [[nodiscard]] std::optional<std::string> open(std::string_view sealed,
                                                std::string_view label) const;

 private:
  std::string key_;
};

}  // namespace drover
