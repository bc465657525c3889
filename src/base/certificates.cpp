#include "base/certificates.h"

#include <openssl/dsa.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>

#include "base/check.h"

namespace drover {
namespace {

using Key = std::shared_ptr<EVP_PKEY>;
using Certificate = std::shared_ptr<X509>;
using Extensions = std::vector<std::pair<int, std::string>>;

std::shared_ptr<BIO> reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

std::string written_by(auto write) {
  const std::shared_ptr<BIO> bio(BIO_new(BIO_s_mem()), BIO_free);
  write(bio.get());
  std::string text(BIO_ctrl_pending(bio.get()), '\0');
  BIO_read(bio.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason == nullptr ? "it is not valid" : reason;
}

Certificate read_certificate(const std::string& text) {
  return {PEM_read_bio_X509(reading(text).get(), nullptr, nullptr, nullptr), X509_free};
}

Key read_key(const std::string& text) {
  std::string no_passphrase;  // Without one, OpenSSL would ask at the terminal.
  return {PEM_read_bio_PrivateKey(reading(text).get(), nullptr, nullptr, no_passphrase.data()),
          EVP_PKEY_free};
}

EVP_PKEY* new_dsa_key() {
  using Maker = std::shared_ptr<EVP_PKEY_CTX>;
  const Maker of_parameters(EVP_PKEY_CTX_new_from_name(nullptr, "DSA", nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* made = nullptr;
  EVP_PKEY_paramgen_init(of_parameters.get());
  EVP_PKEY_CTX_set_dsa_paramgen_q_bits(of_parameters.get(), 256);
  EVP_PKEY_paramgen(of_parameters.get(), &made);
  const Key parameters(std::exchange(made, nullptr), EVP_PKEY_free);
  const Maker of_key(EVP_PKEY_CTX_new(parameters.get(), nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY_keygen_init(of_key.get());
  EVP_PKEY_keygen(of_key.get(), &made);
  return made;
}

EVP_PKEY* new_key(KeyType type) {
  switch (type) {
    case KeyType::kEcdsa: return EVP_EC_gen("P-256");
    case KeyType::kEd25519: return EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519");
    case KeyType::kRsa2048: return EVP_RSA_gen(2048);
    case KeyType::kRsa4096: return EVP_RSA_gen(4096);
    case KeyType::kDsa: return new_dsa_key();
  }
  UNREACHABLE();
}

// With no issuer, the certificate is self-signed.
Result<KeyPair> issue(const CertificateOrder& order, const Extensions& extensions,
                      Certificate issuer, Key issuer_key) {
  constexpr int kMostDays = 36'500;
  constexpr std::int64_t kClockSlack = 300;  // Seconds, for a machine whose clock is behind.
  if (order.days < 1 || order.days > kMostDays)
    return invalid("a certificate lasts from 1 to {} days", kMostDays);
  const Key key = read_key(order.key);
  if (key == nullptr) return invalid("the key is not an unencrypted private key in PEM form");
  const Certificate made(X509_new(), X509_free);
  if (issuer == nullptr) std::tie(issuer, issuer_key) = std::tie(made, key);
  X509_set_version(made.get(), X509_VERSION_3);
  std::uint64_t serial = 0;
  CHECK(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof(serial)) == 1);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), serial);
  std::time_t from = order.from.time_since_epoch() / 1s;
  X509_time_adj_ex(X509_getm_notBefore(made.get()), 0, -kClockSlack, &from);
  X509_time_adj_ex(X509_getm_notAfter(made.get()), order.days, 0, &from);
  X509_set_pubkey(made.get(), key.get());
  if (X509_NAME_add_entry_by_NID(X509_get_subject_name(made.get()), NID_commonName, MBSTRING_UTF8,
                                 reinterpret_cast<const unsigned char*>(order.common_name.c_str()),
                                 -1, -1, 0) != 1)
    return invalid("the name {}: {}", quote(order.common_name), openssl_error());
  X509_set_issuer_name(made.get(), X509_get_subject_name(issuer.get()));
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.get(), made.get(), nullptr, nullptr, 0);
  for (const auto& [kind, value] : extensions) {
    const std::shared_ptr<X509_EXTENSION> extension(
        X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    if (extension == nullptr) return invalid("{}: {}", quote(value), openssl_error());
    X509_add_ext(made.get(), extension.get(), -1);
  }
  if (X509_sign(made.get(), issuer_key.get(), nullptr) == 0)
    return invalid("cannot sign: {}", openssl_error());
  return KeyPair{written_by([&](BIO* out) { PEM_write_bio_X509(out, made.get()); }), order.key};
}

}  // namespace

std::string make_key(KeyType type) {
  const Key key(new_key(type), EVP_PKEY_free);
  CHECK(key != nullptr);
  const auto write =
      type == KeyType::kEd25519 ? PEM_write_bio_PrivateKey : PEM_write_bio_PrivateKey_traditional;
  return written_by(
      [&](BIO* out) { write(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

bool is_readable(const KeyPair& pair) {
  return read_certificate(pair.certificate) != nullptr && read_key(pair.key) != nullptr;
}

Result<KeyPair> make_authority(const CertificateOrder& order) {
  return issue(order,
               {{NID_basic_constraints, "critical,CA:TRUE"},
                {NID_key_usage, "critical,digitalSignature,keyCertSign,cRLSign"},
                {NID_subject_key_identifier, "hash"}},
               nullptr, nullptr);
}

Result<KeyPair> make_certificate(const CertificateOrder& order,
                                 const std::optional<KeyPair>& authority) {
  const Certificate issuer = authority ? read_certificate(authority->certificate) : nullptr;
  const Key key = authority ? read_key(authority->key) : nullptr;
  if (authority && (issuer == nullptr || X509_check_ca(issuer.get()) == 0))
    return invalid("the CA file holds no certificate of an authority");
  if (authority && (key == nullptr || X509_check_private_key(issuer.get(), key.get()) != 1))
    return invalid("the key file does not hold the key of that authority");
  Strings names;
  for (const auto& [kind, list] : {std::pair("DNS:", order.host_names), {"IP:", order.addresses}}) {
    for (const std::string& name : list) {
      if (name.empty() || name.find_first_of(", ") != std::string::npos)
        return invalid("{} is not one name or address", quote(name));
      names.push_back(kind + name);
    }
  }
  const Key own = read_key(order.key);
  const bool is_rsa = own != nullptr && EVP_PKEY_is_a(own.get(), "RSA") == 1;
  Extensions extensions{{NID_basic_constraints, "critical,CA:FALSE"},
                        {NID_key_usage, is_rsa ? "critical,digitalSignature,keyEncipherment"
                                               : "critical,digitalSignature"},
                        {NID_ext_key_usage, "serverAuth,clientAuth"},
                        {NID_subject_key_identifier, "hash"}};
  if (authority) extensions.emplace_back(NID_authority_key_identifier, "keyid");
  if (!names.empty()) extensions.emplace_back(NID_subject_alt_name, join(names, ","));
  return issue(order, extensions, issuer, key);
}

std::optional<std::pair<Instant, Instant>> validity_of(const std::string& certificate) {
  const Certificate read = read_certificate(certificate);
  ERR_clear_error();
  if (read == nullptr) return std::nullopt;
  const auto instant = [](const ASN1_TIME* time) {
    constexpr std::time_t kLatest = 7'000'000'000;  // An Instant ends soon after.
    std::tm parts{};
    ASN1_TIME_to_tm(time, &parts);
    return Instant(std::chrono::seconds(std::clamp<std::time_t>(timegm(&parts), 0, kLatest)));
  };
  return {{instant(X509_get0_notBefore(read.get())), instant(X509_get0_notAfter(read.get()))}};
}

Result<std::string> revoke(const std::string& certificate, const KeyPair& authority,
                           const std::string& earlier, Instant now) {
  const Certificate revoked = read_certificate(certificate);
  const Certificate issuer = read_certificate(authority.certificate);
  const Key key = read_key(authority.key);
  if (revoked == nullptr) return invalid("the file to revoke holds no certificate");
  if (issuer == nullptr) return invalid("the authority's file holds no certificate");
  if (X509_cmp(revoked.get(), issuer.get()) == 0)
    return invalid("that is the authority itself, and revoking it would shut everyone out");
  if (key == nullptr || X509_check_private_key(issuer.get(), key.get()) != 1)
    return invalid("the key file does not hold the key of that authority");
  if (X509_verify(revoked.get(), key.get()) != 1)
    return invalid("that authority has not issued the certificate");
  const std::shared_ptr<X509_CRL> list(
      earlier.empty() ? X509_CRL_new()
                      : PEM_read_bio_X509_CRL(reading(earlier).get(), nullptr, nullptr, nullptr),
      X509_CRL_free);
  if (list == nullptr || (!earlier.empty() && X509_CRL_verify(list.get(), key.get()) != 1))
    return invalid("the revocation list is not one of that authority's");

  const std::shared_ptr<ASN1_TIME> time(ASN1_TIME_set(nullptr, now.time_since_epoch() / 1s),
                                        ASN1_TIME_free);
  X509_CRL_set_version(list.get(), X509_CRL_VERSION_2);
  X509_CRL_set_issuer_name(list.get(), X509_get_subject_name(issuer.get()));
  X509_CRL_set1_lastUpdate(list.get(), time.get());
  X509_CRL_set1_nextUpdate(list.get(), X509_get0_notAfter(issuer.get()));
  if (!earlier.empty() && X509_CRL_get0_by_cert(list.get(), nullptr, revoked.get()) != 0)
    return earlier;
  X509_REVOKED* entry = X509_REVOKED_new();
  X509_REVOKED_set_serialNumber(entry, X509_get_serialNumber(revoked.get()));
  X509_REVOKED_set_revocationDate(entry, time.get());
  X509_CRL_add0_revoked(list.get(), entry);
  if (X509_CRL_sign(list.get(), key.get(), nullptr) == 0)
    return invalid("cannot sign: {}", openssl_error());
  return written_by([&](BIO* out) { PEM_write_bio_X509_CRL(out, list.get()); });
}

}  // namespace drover
