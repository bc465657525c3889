#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/result.h"
#include "base/text.h"

struct ssl_ctx_st;
struct x509_st;
struct X509_crl_st;

namespace drover::net {

// Revoked certificates. Connections share it, so a new list reaches those that are open too.
class Revocations {
 public:
  // The file holds lists in PEM form, and an empty name stands for none. An error changes nothing.
  Status load(const std::string& file);
  [[nodiscard]] bool lists(x509_st* certificate) const;
  [[nodiscard]] std::uint64_t edition() const { return edition_; }

 private:
  std::vector<std::shared_ptr<X509_crl_st>> lists_;
  std::uint64_t edition_ = 0;
};

// The authorities that one end of a connection trusts, and the certificate that it presents. Cheap
// to copy.
class Tls {
 public:
  struct Settings {
    // If `ca_file` and `ca_folder` are both empty, the system's authorities are trusted.
    std::string ca_file{};
    std::string ca_folder{};
    std::string cert_file{};
    std::string key_file{};
    bool needs_version_13 = false;  // Otherwise 1.2 will do.
    Strings cipher_suites{};        // For 1.2, by IANA's names.
    // For the end that dials.
    std::string server_name{};  // By default, the host.
    bool trusts_anyone = false;
    bool asks_for_http2 = false;

    std::string ca_text{};  // In PEM form. It takes the place of the system's authorities too.
    std::shared_ptr<const Revocations> revocations{};
  };

  // Reads the files now.
  static Result<Tls> load(const Settings& settings);

  [[nodiscard]] const Settings& settings() const { return *settings_; }
  [[nodiscard]] ssl_ctx_st* context() const { return context_.get(); }
  // Whether its own certificate is for that name, and one of its authorities vouches for it now.
  [[nodiscard]] Status check_own(const std::string& name) const;

 private:
  std::shared_ptr<const Settings> settings_;
  std::shared_ptr<ssl_ctx_st> context_;
};

// The name that a certificate has for a role: "server", "client" or "cli". These are Nomad's.
std::string role_name(std::string_view role, std::string_view region);

// The first of OpenSSL's errors on this thread, all of which it clears.
std::string take_tls_error();

}  // namespace drover::net
