#include "io/net/listener.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "io/os/log.h"

namespace drover::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Once this many connections are being refused, further ones are closed without a response.
constexpr std::size_t kMostRefusals = 256;

// Keyed by host, and by kAll and kRefused.
using ConnectionCounts = std::map<std::string, std::size_t>;
constexpr const char* kAll = "all";
constexpr const char* kRefused = "refused";

std::size_t count_of(const ConnectionCounts& counts, const std::string& key) {
  const std::size_t* count = lookup(counts, key);
  return count == nullptr ? 0 : *count;
}

// Counts a connection under each key for as long as the returned ticket is held.
std::shared_ptr<void> ticket_for(const std::shared_ptr<ConnectionCounts>& counts, Strings keys) {
  for (const std::string& key : keys) ++(*counts)[key];
  return {nullptr, [counts, keys = std::move(keys)](void*) {
            for (const std::string& key : keys) {
              if (--counts->at(key) == 0) counts->erase(key);
            }
          }};
}

using Local = asio::local::stream_protocol;

Endpoint plain_endpoint(const tcp::endpoint& where) {
  return {where.address().to_string(), where.port()};
}
Endpoint plain_endpoint(const Local::endpoint&) { return {"local"}; }

template <class Protocol>
class StreamListener final : public Listener {
 public:
  StreamListener(Loop& loop, Protocol::acceptor acceptor, Settings settings, OnArrival on_arrival)
      : loop_(loop),
        settings_(std::move(settings)),
        acceptor_(std::move(acceptor)),
        pause_(loop),
        on_arrival_(std::move(on_arrival)) {
    accept();
  }

  [[nodiscard]] int port() const override {
    return plain_endpoint(acceptor_.local_endpoint()).port;
  }

 private:
  void accept() {
    acceptor_.async_accept(
        peer_, [this, alive = std::weak_ptr(is_alive_)](error_code error, Protocol::socket socket) {
          if (alive.expired()) return;
          // Usually the process is out of descriptors, so an immediate retry would fail too.
          if (error) {
            log::warn("cannot accept a connection: {}", error.message());
            pause_.after(100ms, [this] { accept(); });
            return;
          }
          if constexpr (std::same_as<Protocol, tcp>) socket.set_option(tcp::no_delay(true), error);
          admit(os::Fd(socket.release()), plain_endpoint(peer_));
          accept();
        });
  }

  [[nodiscard]] Crowding crowding_for(const std::string& host) const {
    const auto is_full = [&](const std::string& key, std::size_t most) {
      return most != 0 && count_of(*counts_, key) >= most;
    };
    if (is_full(host, settings_.most_per_host)) return Crowding::kByItsHost;
    return is_full(kAll, settings_.most) ? Crowding::kByAll : Crowding::kNone;
  }

  void admit(os::Fd fd, const Endpoint& peer) {
    const Crowding crowding = crowding_for(peer.host);
    const bool has_room = crowding == Crowding::kNone;
    if (!has_room && count_of(*counts_, kRefused) >= kMostRefusals) return;
    Wire wire = settings_.tls == nullptr ? Wire(std::move(fd))
                                         : Wire::answering(std::move(fd), *settings_.tls,
                                                           settings_.requires_certificate);
    const auto arrival = std::make_shared<Arrival>(
        Arrival{{loop_, std::move(wire),
                 ticket_for(counts_, has_room ? Strings{kAll, peer.host} : Strings{kRefused})},
                peer,
                crowding});
    const auto limit = std::make_shared<Timer>(loop_);
    limit->after(settings_.handshake_limit, [socket = &arrival->socket] { socket->close(); });
    arrival->socket.shake_hands(
        [this, alive = std::weak_ptr(is_alive_), arrival, limit](const Status& status) {
          limit->cancel();
          if (alive.expired()) return;
          if (status) {
            on_arrival_(std::move(*arrival));
          } else {
            note_failure(arrival->peer, status.error());
          }
        });
  }

  // Someone who tries again and again must not fill the log.
  void note_failure(const Endpoint& peer, const Error& error) {
    const auto now = std::chrono::steady_clock::now();
    const bool is_due = now >= quiet_until_;
    if (is_due) quiet_until_ = now + 1s;
    log::write(is_due ? log::Level::kWarn : log::Level::kDebug,
               fmt::format("refusing the connection from {}: {}", peer.text(), error.message));
  }

  Loop& loop_;
  Settings settings_;
  Protocol::acceptor acceptor_;
  Protocol::endpoint peer_;
  std::shared_ptr<bool> is_alive_ = std::make_shared<bool>();
  Timer pause_;
  OnArrival on_arrival_;
  std::shared_ptr<ConnectionCounts> counts_ = std::make_shared<ConnectionCounts>();
  std::chrono::steady_clock::time_point quiet_until_;
};

}  // namespace

Result<std::unique_ptr<Listener>> Listener::open(Loop& loop, Settings settings,
                                                 OnArrival on_arrival) {
  const Endpoint where = settings.where;
  error_code malformed;
  const asio::ip::address address = asio::ip::make_address(where.host, malformed);
  if (malformed) return invalid("cannot listen on {}: give an IP address", quote(where.host));
  try {
    const tcp::endpoint endpoint(address, static_cast<std::uint16_t>(where.port));
    return std::make_unique<StreamListener<tcp>>(loop, tcp::acceptor(loop.context(), endpoint),
                                                 std::move(settings), std::move(on_arrival));
  } catch (const boost::system::system_error& error) {
    return unavailable("cannot listen on {} port {}: {}", where.host, where.port,
                       error.code().message());
  }
}

Result<std::unique_ptr<Listener>> Listener::adopt(Loop& loop, os::Fd socket, Settings settings,
                                                  OnArrival on_arrival) {
  Local::acceptor acceptor(loop.context());
  if (error_code error; acceptor.assign(Local(), socket.get(), error))
    return unavailable("{}", error.message());
  std::ignore = socket.release();
  return std::make_unique<StreamListener<Local>>(loop, std::move(acceptor), std::move(settings),
                                                 std::move(on_arrival));
}

}  // namespace drover::net
