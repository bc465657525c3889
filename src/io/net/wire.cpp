#include "io/net/wire.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

namespace drover::net {
namespace {

constexpr int kQuietly = MSG_DONTWAIT | MSG_NOSIGNAL;

Failure socket_error() { return unavailable("{}", std::generic_category().message(errno)); }

Result<Wire::Progress> progress_of(ssize_t count, std::int16_t event) {
  if (count >= 0) return Wire::Progress{static_cast<std::size_t>(count)};
  if (errno == EAGAIN || errno == EINTR) return Wire::Progress{0, event};
  return socket_error();
}

// A socket BIO that never raises SIGPIPE, as OpenSSL's own would.
const BIO_METHOD* quiet_socket() {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* method = BIO_meth_new(BIO_TYPE_SOCKET, "socket");
    BIO_meth_set_create(method, BIO_meth_get_create(BIO_s_socket()));
    BIO_meth_set_ctrl(method, BIO_meth_get_ctrl(BIO_s_socket()));
    BIO_meth_set_read(method, BIO_meth_get_read(BIO_s_socket()));
    BIO_meth_set_write(method, [](BIO* bio, const char* bytes, int size) -> int {
      const int count = send(BIO_get_fd(bio, nullptr), bytes, size, kQuietly);
      BIO_clear_retry_flags(bio);
      if (count < 0 && BIO_sock_should_retry(count) != 0) BIO_set_retry_write(bio);
      return count;
    });
    return method;
  }();
  return kMethod;
}

}  // namespace

Wire::Wire(os::Fd socket) : socket_(std::move(socket)), tls_(nullptr, SSL_free) {}

Wire::Wire(os::Fd socket, const Tls& tls)
    : socket_(std::move(socket)),
      tls_(SSL_new(tls.context()), SSL_free),
      revocations_(tls.settings().revocations) {
  BIO* bio = BIO_new(quiet_socket());
  BIO_socket_nbio(fd(), 1);
  BIO_set_fd(bio, fd(), BIO_NOCLOSE);
  SSL_set_bio(tls_.get(), bio, bio);
}

Wire Wire::answering(os::Fd socket, const Tls& tls, bool requires_certificate) {
  Wire wire(std::move(socket), tls);
  SSL_set_accept_state(wire.tls_.get());
  if (requires_certificate)
    SSL_set_verify(wire.tls_.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return wire;
}

Wire Wire::calling(os::Fd socket, const Tls& tls, const std::string& host) {
  const std::string& name = tls.settings().server_name.empty() ? host : tls.settings().server_name;
  Wire wire(std::move(socket), tls);
  SSL* session = wire.tls_.get();
  SSL_set_connect_state(session);
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) != 1) {
    SSL_set1_host(session, name.c_str());
    SSL_set_tlsext_host_name(session, name.c_str());
  }
  if (!tls.settings().trusts_anyone) SSL_set_verify(session, SSL_VERIFY_PEER, nullptr);
  return wire;
}

Status Wire::check_not_revoked() {
  if (revocations_ == nullptr || revocations_->edition() == checked_edition_ ||
      SSL_is_init_finished(tls_.get()) != 1)
    return {};
  const STACK_OF(X509)* chain = SSL_get0_verified_chain(tls_.get());
  for (int i = 0; i < sk_X509_num(chain); ++i) {
    if (revocations_->lists(sk_X509_value(chain, i)))
      return unavailable("TLS: its certificate has been revoked");
  }
  checked_edition_ = revocations_->edition();
  return {};
}

Result<Wire::Progress> Wire::outcome_of(int result, std::size_t count) {
  switch (SSL_get_error(tls_.get(), result)) {
    case SSL_ERROR_NONE: return check_not_revoked().map([&] { return Progress{count}; });
    case SSL_ERROR_ZERO_RETURN: return Progress{};
    case SSL_ERROR_WANT_READ: return Progress{0, POLLIN};
    case SSL_ERROR_WANT_WRITE: return Progress{0, POLLOUT};
    case SSL_ERROR_SYSCALL: return socket_error();
    default: break;
  }
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    constexpr std::string_view kHint =
        "HTTP/1.0 400 Bad Request\r\nContent-Length: 47\r\n\r\n"
        "This port speaks HTTPS: use an https:// address";
    send(fd(), kHint.data(), kHint.size(), kQuietly);
  }
  const std::string reason = take_tls_error();
  const auto verdict = SSL_get_verify_result(tls_.get());
  if (verdict == X509_V_OK || SSL_get_verify_mode(tls_.get()) == SSL_VERIFY_NONE)
    return unavailable("TLS: {}", reason);
  const char* wanted = X509_VERIFY_PARAM_get0_host(SSL_get0_param(tls_.get()), 0);
  if (verdict == X509_V_ERR_HOSTNAME_MISMATCH && wanted != nullptr)
    return unavailable("TLS: its certificate is not for {}", wanted);
  return unavailable("TLS: its certificate is not trusted: {}",
                     X509_verify_cert_error_string(verdict));
}

Result<Wire::Progress> Wire::shake_hands() {
  if (tls_ == nullptr) return Progress{};
  ERR_clear_error();
  const Progress progress = TRY(outcome_of(SSL_do_handshake(tls_.get()), 0));
  if (progress.awaits != 0 || SSL_is_init_finished(tls_.get()) == 1) return progress;
  return unavailable("TLS: the other end closed the connection; does it use TLS too?");
}

Result<Wire::Progress> Wire::read(std::span<char> room) {
  if (tls_ == nullptr) return progress_of(recv(fd(), room.data(), room.size(), kQuietly), POLLIN);
  std::size_t count = 0;
  ERR_clear_error();
  const int result = SSL_read_ex(tls_.get(), room.data(), room.size(), &count);
  return outcome_of(result, count);
}

Result<Wire::Progress> Wire::write(std::string_view bytes) {
  if (tls_ == nullptr)
    return progress_of(send(fd(), bytes.data(), bytes.size(), kQuietly), POLLOUT);
  TRY(check_not_revoked());
  std::size_t count = 0;
  ERR_clear_error();
  const int result = SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count);
  const Progress progress = TRY(outcome_of(result, count));
  if (progress.count > 0 || progress.awaits != 0) return progress;
  return unavailable("the other end closed the connection");
}

void Wire::end_writing() {
  if (tls_ != nullptr) SSL_shutdown(tls_.get());
  shutdown(fd(), SHUT_WR);
}

bool Wire::has_pending() const { return tls_ != nullptr && SSL_pending(tls_.get()) > 0; }

bool Wire::certifies(const std::string& name) const {
  X509* certificate = tls_ == nullptr ? nullptr : SSL_get0_peer_certificate(tls_.get());
  return certificate != nullptr && SSL_get_verify_result(tls_.get()) == X509_V_OK &&
         X509_check_host(certificate, name.data(), name.size(), 0, nullptr) == 1;
}

}  // namespace drover::net
