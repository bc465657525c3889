#include "io/net/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <filesystem>

namespace drover::net {
namespace {

Status expect(int result, std::string_view what, const std::string& name) {
  if (result == 1) return {};
  return invalid("cannot use the {} {}: {}", what, quote(name), take_tls_error());
}

Status load_authorities_in(SSL_CTX* context, const std::string& text) {
  const std::shared_ptr<BIO> source(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                                    BIO_free);
  int count = 0;
  for (; X509* certificate = PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr); ++count) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate);
    X509_free(certificate);
  }
  ERR_clear_error();
  return count > 0 ? Status() : invalid("the text of the CA holds no certificate in PEM form");
}

Status load_authorities(SSL_CTX* context, const Tls::Settings& settings) {
  if (!settings.ca_text.empty()) TRY(load_authorities_in(context, settings.ca_text));
  if (settings.ca_file.empty() && settings.ca_folder.empty() && settings.ca_text.empty())
    SSL_CTX_set_default_verify_paths(context);
  Strings files;
  if (!settings.ca_file.empty()) files.push_back(settings.ca_file);
  if (!settings.ca_folder.empty()) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(settings.ca_folder, error))
      files.push_back(entry.path());
    if (error) return invalid("{}: {}", settings.ca_folder, error.message());
  }
  for (const std::string& file : files)
    TRY(expect(SSL_CTX_load_verify_file(context, file.c_str()), "CA file", file));
  return {};
}

Status load_identity(SSL_CTX* context, const Tls::Settings& settings) {
  if (settings.cert_file.empty() != settings.key_file.empty())
    return invalid("a certificate and its key must be given together");
  if (settings.cert_file.empty()) return {};
  // Without this callback, OpenSSL would ask the terminal for a pass phrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  TRY(expect(SSL_CTX_use_certificate_chain_file(context, settings.cert_file.c_str()), "certificate",
             settings.cert_file));
  TRY(expect(SSL_CTX_use_PrivateKey_file(context, settings.key_file.c_str(), SSL_FILETYPE_PEM),
             "key", settings.key_file));
  return expect(SSL_CTX_check_private_key(context), "key", settings.key_file);
}

Status choose_ciphers(SSL_CTX* context, const Strings& suites) {
  Strings names;
  for (const std::string& suite : suites) {
    names.emplace_back(OPENSSL_cipher_name(suite.c_str()));
    if (names.back() == "(NONE)") return invalid("the cipher suite {} is unknown", quote(suite));
  }
  const std::string list = names.empty() ? "ECDHE+AESGCM:ECDHE+CHACHA20" : join(names, ":");
  return expect(SSL_CTX_set_cipher_list(context, list.c_str()), "cipher suites", list);
}

}  // namespace

Status Revocations::load(const std::string& file) {
  std::vector<std::shared_ptr<X509_CRL>> found;
  if (!file.empty()) {
    const std::shared_ptr<BIO> source(BIO_new_file(file.c_str(), "r"), BIO_free);
    while (X509_CRL* list = source == nullptr
                                ? nullptr
                                : PEM_read_bio_X509_CRL(source.get(), nullptr, nullptr, nullptr))
      found.emplace_back(list, X509_CRL_free);
    // A list that is cut short must not be read as a shorter one.
    const bool is_whole =
        !found.empty() && ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    TRY(expect(is_whole ? 1 : 0, "revocation list", file));
    ERR_clear_error();
  }
  lists_ = std::move(found);
  ++edition_;
  return {};
}

bool Revocations::lists(X509* certificate) const {
  return std::ranges::any_of(lists_, [&](const std::shared_ptr<X509_CRL>& list) {
    return X509_CRL_get0_by_cert(list.get(), nullptr, certificate) == 1;
  });
}

Result<Tls> Tls::load(const Settings& settings) {
  Tls tls;
  tls.settings_ = std::make_shared<const Settings>(settings);
  tls.context_.reset(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* context = tls.context();
  SSL_CTX_set_min_proto_version(context,
                                settings.needs_version_13 ? TLS1_3_VERSION : TLS1_2_VERSION);
  // Sessions are never resumed, so each connection is verified against the current authorities.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION |
                                   SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  TRY(load_authorities(context, settings));
  TRY(load_identity(context, settings));
  TRY(choose_ciphers(context, settings.cipher_suites));
  constexpr std::array<unsigned char, 3> kHttp2{2, 'h', '2'};
  if (settings.asks_for_http2) SSL_CTX_set_alpn_protos(context, kHttp2.data(), kHttp2.size());
  return tls;
}

Status Tls::check_own(const std::string& name) const {
  const std::unique_ptr<X509_STORE_CTX, void (*)(X509_STORE_CTX*)> check(X509_STORE_CTX_new(),
                                                                         X509_STORE_CTX_free);
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context(), static_cast<void*>(&chain));
  X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context()),
                      SSL_CTX_get0_certificate(context()), chain);
  X509_VERIFY_PARAM_set1_host(X509_STORE_CTX_get0_param(check.get()), name.data(), name.size());
  if (X509_verify_cert(check.get()) == 1) return {};
  return invalid("the certificate {} is not valid for {}: {}", quote(settings_->cert_file), name,
                 X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())));
}

std::string role_name(std::string_view role, std::string_view region) {
  return fmt::format("{}.{}.nomad", role, region);
}

std::string take_tls_error() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "it is malformed" : reason;
}

}  // namespace drover::net
