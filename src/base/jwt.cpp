#include "base/jwt.h"

#include <cjose/cjose.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>

#include "base/base64.h"
#include "base/check.h"

namespace drover {
namespace {

cjose_jwk_t* as_jwk(const std::shared_ptr<void>& key) {
  return static_cast<cjose_jwk_t*>(key.get());
}

std::string jwk_text(const std::shared_ptr<void>& key, bool is_private) {
  const std::shared_ptr<char> text(cjose_jwk_to_json(as_jwk(key), is_private, nullptr),
                                   cjose_get_dealloc());
  CHECK(text != nullptr);
  return text.get();
}

// One of the key's numbers as a JWK has it, padded to `size` bytes.
std::string key_number(const EVP_PKEY* key, const char* name, int size = 0) {
  BIGNUM* number = nullptr;
  if (EVP_PKEY_get_bn_param(key, name, &number) != 1) return "";
  std::string bytes(std::max(size, BN_num_bytes(number)), '\0');
  BN_bn2binpad(number, reinterpret_cast<unsigned char*>(bytes.data()),
               static_cast<int>(bytes.size()));
  BN_free(number);
  return std::string(trim(encode_base64_url(bytes), "="));
}

// The text may hold a public key or a certificate.
std::shared_ptr<EVP_PKEY> read_public_key(const std::string& pem) {
  const std::shared_ptr<BIO> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                  BIO_free);
  if (!contains(pem, "BEGIN CERTIFICATE"))
    return {PEM_read_bio_PUBKEY(text.get(), nullptr, nullptr, nullptr), EVP_PKEY_free};
  const std::shared_ptr<X509> certificate(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr),
                                          X509_free);
  return {X509_get_pubkey(certificate.get()), EVP_PKEY_free};
}

}  // namespace

JwtKey JwtKey::generate_rsa() {
  JwtKey made;
  made.key_.reset(cjose_jwk_create_RSA_random(2048, nullptr, 0, nullptr), cjose_jwk_release);
  CHECK(made.key_ != nullptr);
  return made;
}

Result<JwtKey> JwtKey::from_jwk(std::string_view json) {
  cjose_jwk_t* key = cjose_jwk_import(json.data(), json.size(), nullptr);
  if (key == nullptr) return invalid("it is not an RSA or elliptic-curve key");
  JwtKey read;
  read.key_.reset(key, cjose_jwk_release);
  return read;
}

Result<JwtKey> JwtKey::from_public_pem(const std::string& pem) {
  const std::shared_ptr<EVP_PKEY> key = read_public_key(pem);
  ERR_clear_error();
  if (key == nullptr) return invalid("it is not a public key in PEM form");
  if (EVP_PKEY_is_a(key.get(), "RSA") == 1)
    return from_jwk(to_text({{"kty", "RSA"},
                             {"n", key_number(key.get(), OSSL_PKEY_PARAM_RSA_N)},
                             {"e", key_number(key.get(), OSSL_PKEY_PARAM_RSA_E)}}));
  const int bits = EVP_PKEY_get_bits(key.get());
  return from_jwk(
      to_text({{"kty", "EC"},
               {"crv", fmt::format("P-{}", bits)},
               {"x", key_number(key.get(), OSSL_PKEY_PARAM_EC_PUB_X, (bits + 7) / 8)},
               {"y", key_number(key.get(), OSSL_PKEY_PARAM_EC_PUB_Y, (bits + 7) / 8)}}));
}

std::string JwtKey::public_jwk() const { return jwk_text(key_, false); }
std::string JwtKey::private_jwk() const { return jwk_text(key_, true); }

std::string JwtKey::sign(const std::string& key_id, const Json& claims) const {
  const std::shared_ptr<cjose_header_t> header(cjose_header_new(nullptr), cjose_header_release);
  cjose_header_set(header.get(), "alg", "RS256", nullptr);
  cjose_header_set(header.get(), "kid", key_id.c_str(), nullptr);
  cjose_header_set(header.get(), "typ", "JWT", nullptr);
  const std::string text = to_text(claims);
  const std::shared_ptr<cjose_jws_t> token(
      cjose_jws_sign(as_jwk(key_), header.get(), reinterpret_cast<const std::uint8_t*>(text.data()),
                     text.size(), nullptr),
      cjose_jws_release);
  const char* compact = nullptr;
  CHECK(cjose_jws_export(token.get(), &compact, nullptr));
  return compact;
}

const Strings& Jwt::algorithms() {
  static const Strings kAll = split("RS256 RS384 RS512 ES256 ES384 ES512 PS256 PS384 PS512", " ");
  return kAll;
}

Result<Jwt> Jwt::parse(std::string_view text) {
  if (text.size() > kLongest) return invalid("a JWT has a limit of {} KiB", kLongest >> 10U);
  cjose_jws_t* token = std::ranges::count(text, '.') == 2
                           ? cjose_jws_import(text.data(), text.size(), nullptr)
                           : nullptr;
  if (token == nullptr) return invalid("it is not a signed JWT");
  Jwt parsed;
  parsed.signed_.reset(token, cjose_jws_release);
  return parsed;
}

std::string Jwt::header(const char* name) const {
  const char* value = cjose_header_get(
      cjose_jws_get_protected(static_cast<cjose_jws_t*>(signed_.get())), name, nullptr);
  return value == nullptr ? "" : value;
}

bool Jwt::has_critical_extensions() const {
  const std::shared_ptr<char> text(
      cjose_header_get_raw(cjose_jws_get_protected(static_cast<cjose_jws_t*>(signed_.get())),
                           "crit", nullptr),
      cjose_get_dealloc());
  return text != nullptr;
}

Result<JsonObject> Jwt::claims_signed_by(const JwtKey& key) const {
  auto* token = static_cast<cjose_jws_t*>(signed_.get());
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  const bool is_signed = std::ranges::count(algorithms(), algorithm()) > 0 &&
                         cjose_jws_verify(token, as_jwk(key.key_), nullptr) &&
                         cjose_jws_get_plaintext(token, &bytes, &size, nullptr);
  ERR_clear_error();
  if (!is_signed) return invalid("its signature is not valid");
  const Result<Json> claims = parse_json({reinterpret_cast<const char*>(bytes), size});
  if (!claims || !claims->is_object()) return invalid("its claims are not a JSON object");
  return claims->get_object();
}

}  // namespace drover
