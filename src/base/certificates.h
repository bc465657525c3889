// Makes keys and X.509 certificates.
#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover {

// Both are in PEM form.
struct KeyPair {
  std::string certificate;
  std::string key;
};

enum class KeyType : std::uint8_t { kEcdsa, kEd25519, kRsa2048, kRsa4096, kDsa };

struct CertificateOrder {
  std::string common_name;
  int days = 0;
  Instant from{};
  std::string key;  // The private key that it is for.
  Strings host_names{};
  Strings addresses{};
};

// A new private key in PEM form.
std::string make_key(KeyType type);
Result<KeyPair> make_authority(const CertificateOrder& order);
// It serves both a server and a client. With no authority, it signs itself.
Result<KeyPair> make_certificate(const CertificateOrder& order,
                                 const std::optional<KeyPair>& authority);
bool is_readable(const KeyPair& pair);

// How long the first certificate in the text is valid, from its first instant to its last.
std::optional<std::pair<Instant, Instant>> validity_of(const std::string& certificate);

// The revocation list `earlier`, which may be empty, with the certificate added. All are in PEM
// form.
Result<std::string> revoke(const std::string& certificate, const KeyPair& authority,
                           const std::string& earlier, Instant now);

}  // namespace drover
