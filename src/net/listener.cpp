#include "net/listener.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "os/log.h"

namespace drover::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

class TcpListener final : public Listener {
 public:
  TcpListener(Loop& loop, const tcp::endpoint& endpoint, OnAccept on_accept)
      : acceptor_(loop.context(), endpoint), pause_(loop), on_accept_(std::move(on_accept)) {
    accept();
  }

  [[nodiscard]] int port() const override { return acceptor_.local_endpoint().port(); }

 private:
  void accept() {
    acceptor_.async_accept(peer_, [this](error_code error, tcp::socket socket) {
      if (error == asio::error::operation_aborted) return;
      if (error) {  // Usually out of descriptors, which asking again at once would not mend.
        log::warn("cannot accept a connection: {}", error.message());
        pause_.after(100ms, [this] { accept(); });
        return;
      }
      const int on = 1;
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      on_accept_(os::Fd(socket.release()), {peer_.address().to_string(), peer_.port()});
      accept();
    });
  }

  tcp::acceptor acceptor_;
  tcp::endpoint peer_;
  Timer pause_;
  OnAccept on_accept_;
};

}  // namespace

Result<std::unique_ptr<Listener>> Listener::open(Loop& loop, const Endpoint& where,
                                                 OnAccept on_accept) {
  error_code malformed;
  const asio::ip::address address = asio::ip::make_address(where.host, malformed);
  if (malformed) return invalid("cannot listen on {}: give an IP address", quote(where.host));
  try {
    const tcp::endpoint endpoint(address, static_cast<std::uint16_t>(where.port));
    return std::make_unique<TcpListener>(loop, endpoint, std::move(on_accept));
  } catch (const boost::system::system_error& error) {
    return unavailable("cannot listen on {} port {}: {}", where.host, where.port,
                       error.code().message());
  }
}

}  // namespace drover::net
