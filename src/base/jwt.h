// JSON Web Tokens and their keys.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/result.h"
#include "base/text.h"

namespace drover {

// An RSA or elliptic-curve key. It is cheap to copy, and threads may share it.
class JwtKey {
 public:
  static JwtKey generate_rsa();  // It takes about a tenth of a second.
  static Result<JwtKey> from_jwk(std::string_view json);
  static Result<JwtKey> from_public_pem(const std::string& pem);

  [[nodiscard]] std::string public_jwk() const;
  [[nodiscard]] std::string private_jwk() const;

  // Signs with RS256. Requires: the key is a private RSA key.
  [[nodiscard]] std::string sign(const std::string& key_id, const Json& claims) const;

 private:
  friend class Jwt;
  std::shared_ptr<void> key_;
};

// A signed token, of which nothing is yet trusted.
class Jwt {
 public:
  static constexpr std::size_t kLongest = 64U << 10U;

  static const Strings& algorithms();  // Those that can be verified. None uses a shared secret.
  static Result<Jwt> parse(std::string_view text);

  [[nodiscard]] std::string algorithm() const { return header("alg"); }
  [[nodiscard]] std::string key_id() const { return header("kid"); }
  [[nodiscard]] bool has_critical_extensions() const;
  // The claims, if this key has signed them with one of algorithms(). They are not checked.
  [[nodiscard]] Result<JsonObject> claims_signed_by(const JwtKey& key) const;

 private:
  [[nodiscard]] std::string header(const char* name) const;

  std::shared_ptr<void> signed_;
};

}  // namespace drover
