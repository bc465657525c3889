#pragma once

#include <span>

#include "io/net/tls.h"
#include "io/os/fd.h"

struct ssl_st;

namespace drover::net {

// A connected socket, in the clear or under TLS. No call blocks: each says what to wait for.
class Wire {
 public:
  struct Progress {
    std::size_t count = 0;
    std::int16_t awaits = 0;  // If not 0, call again once poll() gives this event.
  };

  explicit Wire(os::Fd socket);
  static Wire answering(os::Fd socket, const Tls& tls, bool requires_certificate);
  static Wire calling(os::Fd socket, const Tls& tls, const std::string& host);

  // Advances the TLS handshake. read() and write() also do so, but must not both be pending during
  // it.
  Result<Progress> shake_hands();
  // A result with no bytes and nothing to await means the end of the stream.
  Result<Progress> read(std::span<char> room);
  Result<Progress> write(std::string_view bytes);
  void end_writing();

  [[nodiscard]] int fd() const { return socket_.get(); }
  // Whether there is more to read, though poll() would not say so.
  [[nodiscard]] bool has_pending() const;
  // Whether the other end has proved to have a certificate for that name.
  [[nodiscard]] bool certifies(const std::string& name) const;
  // Requires: the connection does not use TLS.
  [[nodiscard]] os::Fd release() { return std::move(socket_); }

 private:
  Wire(os::Fd socket, const Tls& tls);
  Result<Progress> outcome_of(int result, std::size_t count);
  Status check_not_revoked();

  os::Fd socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  std::shared_ptr<const Revocations> revocations_;
  std::uint64_t checked_edition_ = 0;
};

}  // namespace drover::net
