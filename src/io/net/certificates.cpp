#include "io/net/certificates.h"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "io/net/tls.h"
#include "io/os/system.h"

namespace drover::net {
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

// With no issuer, the certificate is self-signed.
Result<KeyPair> issue(const CertificateOrder& order, const Extensions& extensions,
                      Certificate issuer, Key issuer_key) {
  constexpr int kMostDays = 36'500;
  constexpr std::int64_t kClockSlack = 300;  // Seconds, for a machine whose clock is behind.
  if (order.days < 1 || order.days > kMostDays)
    return invalid("a certificate lasts from 1 to {} days", kMostDays);
  const Key key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const Certificate made(X509_new(), X509_free);
  if (issuer == nullptr) std::tie(issuer, issuer_key) = std::tie(made, key);
  X509_set_version(made.get(), X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), os::random_seed());
  X509_gmtime_adj(X509_getm_notBefore(made.get()), -kClockSlack);
  X509_time_adj_ex(X509_getm_notAfter(made.get()), order.days, 0, nullptr);
  X509_set_pubkey(made.get(), key.get());
  if (X509_NAME_add_entry_by_NID(X509_get_subject_name(made.get()), NID_commonName, MBSTRING_UTF8,
                                 reinterpret_cast<const unsigned char*>(order.common_name.c_str()),
                                 -1, -1, 0) != 1)
    return invalid("the name {}: {}", quote(order.common_name), take_tls_error());
  X509_set_issuer_name(made.get(), X509_get_subject_name(issuer.get()));
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.get(), made.get(), nullptr, nullptr, 0);
  for (const auto& [kind, value] : extensions) {
    const std::shared_ptr<X509_EXTENSION> extension(
        X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    if (extension == nullptr) return invalid("{}: {}", quote(value), take_tls_error());
    X509_add_ext(made.get(), extension.get(), -1);
  }
  if (X509_sign(made.get(), issuer_key.get(), EVP_sha256()) == 0)
    return invalid("cannot sign: {}", take_tls_error());
  return KeyPair{written_by([&](BIO* out) { PEM_write_bio_X509(out, made.get()); }),
                 written_by([&](BIO* out) {
                   PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
                 })};
}

}  // namespace

Result<KeyPair> make_authority(const CertificateOrder& order) {
  return issue(order,
               {{NID_basic_constraints, "critical,CA:TRUE"},
                {NID_key_usage, "critical,digitalSignature,keyCertSign,cRLSign"},
                {NID_subject_key_identifier, "hash"}},
               nullptr, nullptr);
}

Result<KeyPair> make_certificate(const CertificateOrder& order, const KeyPair& authority) {
  const Certificate issuer(
      PEM_read_bio_X509(reading(authority.certificate).get(), nullptr, nullptr, nullptr),
      X509_free);
  const Key key(PEM_read_bio_PrivateKey(reading(authority.key).get(), nullptr, nullptr, nullptr),
                EVP_PKEY_free);
  if (issuer == nullptr || X509_check_ca(issuer.get()) == 0)
    return invalid("the CA file holds no certificate of an authority");
  if (key == nullptr || X509_check_private_key(issuer.get(), key.get()) != 1)
    return invalid("the key file does not hold the key of that authority");
  Strings names;
  for (const auto& [kind, list] : {std::pair("DNS:", order.host_names), {"IP:", order.addresses}}) {
    for (const std::string& name : list) {
      if (name.empty() || name.find_first_of(", ") != std::string::npos)
        return invalid("{} is not one name or address", quote(name));
      names.push_back(kind + name);
    }
  }
  return issue(order,
               {{NID_basic_constraints, "critical,CA:FALSE"},
                {NID_key_usage, "critical,digitalSignature"},
                {NID_ext_key_usage, "serverAuth,clientAuth"},
                {NID_subject_key_identifier, "hash"},
                {NID_authority_key_identifier, "keyid"},
                {NID_subject_alt_name, join(names, ",")}},
               issuer, key);
}

}  // namespace drover::net
