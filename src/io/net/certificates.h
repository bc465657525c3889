#pragma once

#include "base/result.h"
#include "base/text.h"

namespace drover::net {

struct KeyPair {  // In PEM.
  std::string certificate;
  std::string key;
};

struct CertificateOrder {
  std::string common_name;
  int days = 0;
  Strings host_names{};
  Strings addresses{};
};

// Keys are on the curve P-256.
Result<KeyPair> make_authority(const CertificateOrder& order);
// Makes a certificate that is valid for both the client and the server end of a connection.
Result<KeyPair> make_certificate(const CertificateOrder& order, const KeyPair& authority);

}  // namespace drover::net
