#pragma once

// The blocks of an agent's configuration that secure it for use on a network. Members have the
// names of their keys.

#include "base/describe.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::formats {

struct TlsConfig {
  bool http = false;
  bool rpc = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string crl_file;
  bool verify_https_client = false;
  std::string tls_min_version = "tls12";
  std::string tls_cipher_suites;
};
DESCRIBE(TlsConfig, http, rpc, ca_file, cert_file, key_file, crl_file, verify_https_client,
         tls_min_version, tls_cipher_suites)

struct AclConfig {
  bool enabled = false;
  Duration token_min_expiration_ttl = 1min;
  Duration token_max_expiration_ttl = 24h;
};
DESCRIBE(AclConfig, enabled, token_min_expiration_ttl, token_max_expiration_ttl)

struct AuditSink {
  std::string type = "file";
  std::string format = "json";
  std::string delivery_guarantee = "enforced";
  std::string path;
  std::string mode = "0600";
  std::int64_t rotate_bytes = 0;
  Duration rotate_duration = 24h;
  int rotate_max_files = 0;
};
DESCRIBE(AuditSink, type, format, delivery_guarantee, path, mode, rotate_bytes, rotate_duration,
         rotate_max_files)

struct AuditConfig {
  bool enabled = false;
  std::map<std::string, AuditSink, std::less<>> sink;
};
DESCRIBE(AuditConfig, enabled, sink)

struct LimitsConfig {                 // 0 is no limit.
  std::optional<int> http_max_conns;  // The default is derived from the limit on open files.
  int http_max_conns_per_client = 12'000;
  int rpc_max_conns_per_client = 0;
  Duration https_handshake_timeout = 5s;
  Duration rpc_handshake_timeout = 5s;
  Duration http_header_timeout = 10s;
  Duration http_body_timeout = 1min;
  Duration http_write_timeout = 1min;
  int max_queued_writes = 4096;
};
DESCRIBE(LimitsConfig, http_max_conns, http_max_conns_per_client, rpc_max_conns_per_client,
         https_handshake_timeout, rpc_handshake_timeout, http_header_timeout, http_body_timeout,
         http_write_timeout, max_queued_writes)

struct EtcdConfig {
  Strings endpoints;
  std::string prefix = "/drover/";
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  Duration lease_ttl = 3s;
};
DESCRIBE(EtcdConfig, endpoints, prefix, ca_file, cert_file, key_file, lease_ttl)

}  // namespace drover::formats
