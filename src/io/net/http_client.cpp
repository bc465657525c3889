#include "io/net/http_client.h"

#include <poll.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <cstring>

#include "base/text.h"

namespace drover::net {

struct HttpClient::Pool {
  static constexpr std::size_t kMostIdle = 8;

  // An idle connection that is readable has been closed by the server, so it is dropped.
  std::optional<Wire> take() {
    while (!idle.empty()) {
      Wire wire = std::move(idle.back());
      idle.pop_back();
      std::array<char, 1> room{};
      if (const auto progress = wire.read(room); progress && progress->awaits != 0) return wire;
    }
    return std::nullopt;
  }

  Loop& loop;
  Origin origin;
  std::vector<Wire> idle{};
};

class HttpClient::Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  // With no request, the attempt succeeds as soon as it connects.
  Attempt(std::shared_ptr<Pool> pool, std::optional<Request> request, Options options, Done done)
      : pool_(std::move(pool)),
        request_(std::move(request)),
        options_(std::move(options)),
        done_(std::move(done)),
        descriptor_(pool_->loop.context()),
        deadline_(pool_->loop),
        silence_(pool_->loop) {}
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() { stop_waiting(); }

  void begin() {
    if (const auto limit = options_.timeout)
      deadline_.after(*limit, give_up("no answer within", *limit));
    pool_->loop.post(unless_over([this] {
      if (request_) wire_ = pool_->take();
      is_reused_ = wire_.has_value();
      go_on(is_reused_ ? prepare() : look_up());
    }));
  }

 private:
  using Descriptor = boost::asio::posix::stream_descriptor;
  using Resolver = boost::asio::ip::tcp::resolver;

  template <class Then>
  struct UnlessOver {
    std::weak_ptr<Attempt> attempt;
    Then then;
    void operator()(const auto&... results) const {
      if (const auto self = attempt.lock(); self != nullptr && self->done_ != nullptr)
        then(results...);
    }
  };
  template <class Then>
  UnlessOver<Then> unless_over(Then then) {
    return {weak_from_this(), std::move(then)};
  }

  Callback give_up(const char* complaint, Duration limit) {
    return unless_over([this, complaint, limit] {
      go_on(unavailable("{} {}", complaint, format_duration(limit)));
    });
  }

  Status look_up() {
    // Skip the resolver for a literal address, so that most requests need not wake its thread.
    if (std::optional<SocketAddresses> known = literal_addresses_of(pool_->origin))
      return dial(*std::move(known));
    if (!pool_->origin.socket_path.empty()) return dial(TRY(addresses_of(pool_->origin)));
    const Endpoint& endpoint = pool_->origin.endpoint;
    resolver_.emplace(pool_->loop.context())
        .async_resolve(endpoint.host, std::to_string(endpoint.port), Resolver::numeric_service,
                       unless_over([this](const auto& error, const auto& found) {
                         go_on(dial_found(error, found));
                       }));
    return {};
  }

  Status dial_found(boost::system::error_code error, const Resolver::results_type& found) {
    if (error) return unavailable("{}", error.message());
    SocketAddresses addresses;
    for (const auto& each : found) {
      SocketAddress& address = addresses.emplace_back();
      address.size = static_cast<socklen_t>(each.endpoint().size());
      std::memcpy(&address.bytes, each.endpoint().data(), address.size);
    }
    return dial(std::move(addresses));
  }

  Status dial(SocketAddresses addresses) {
    dialing_.emplace(pool_->origin, std::move(addresses));
    return connect();
  }

  Status connect() {
    if (const std::int16_t event = TRY(dialing_->advance()))
      return await(dialing_->fd(), event, &Attempt::connect);
    wire_ = dialing_->take();
    if (request_) return prepare();
    finish(Response{});
    return {};
  }

  Status prepare() {
    transfer_.emplace(TRY(Transfer::of(*request_, options_)));
    return exchange();
  }

  Status exchange() {
    if (const std::int16_t event = TRY(transfer_->advance(*wire_)))
      return await(wire_->fd(), event, &Attempt::exchange);
    if (transfer_->leaves_it_open() && pool_->idle.size() < Pool::kMostIdle)
      pool_->idle.push_back(*std::move(wire_));
    finish(transfer_->take());
    return {};
  }

  Status await(int fd, std::int16_t event, Status (Attempt::*step)()) {
    boost::system::error_code error;
    if (descriptor_.assign(fd, error)) return unavailable("{}", error.message());
    if (const auto limit = options_.silence) silence_.after(*limit, give_up("silent for", *limit));
    descriptor_.async_wait(event == POLLIN ? Descriptor::wait_read : Descriptor::wait_write,
                           unless_over([this, step](boost::system::error_code) {
                             stop_waiting();
                             const Status status = (this->*step)();
                             go_on(!status && may_repeat() ? repeat() : status);
                           }));
    return {};
  }

  [[nodiscard]] bool may_repeat() const {
    return is_reused_ && request_->method == "GET" && !transfer_->has_heard_anything();
  }

  Status repeat() {
    is_reused_ = false;
    wire_.reset();
    return look_up();
  }

  // Release the descriptor without closing it, since the Wire or the Dialing owns the socket.
  void stop_waiting() {
    if (descriptor_.is_open()) descriptor_.release();
  }

  void go_on(const Status& status) {
    if (status) return;
    if (options_.needs_only_status && transfer_ && transfer_->has_status()) {
      finish(transfer_->take());
    } else {
      finish(Failure(status.error()));
    }
  }

  void finish(Result<Response> result) {
    stop_waiting();
    deadline_.cancel();
    silence_.cancel();
    wire_.reset();
    dialing_.reset();
    std::exchange(done_, nullptr)(std::move(result));
  }

  std::shared_ptr<Pool> pool_;
  std::optional<Request> request_;
  Options options_;
  Done done_;  // Null once the attempt has ended.
  std::optional<Resolver> resolver_;
  std::optional<Dialing> dialing_;
  std::optional<Wire> wire_;
  std::optional<Transfer> transfer_;
  bool is_reused_ = false;
  Descriptor descriptor_;
  Timer deadline_;
  Timer silence_;
};

HttpClient::HttpClient(Loop& loop, Origin origin)
    : pool_(std::make_shared<Pool>(Pool{loop, std::move(origin)})) {}

HttpClient::Ticket HttpClient::send(Request request, Options options, Done done) {
  const auto is_host = [](const auto& header) { return equal_ignoring_case(header.first, "host"); };
  if (std::ranges::none_of(request.headers, is_host) &&
      std::ranges::none_of(options.more_headers, is_host))
    request.headers["Host"] = pool_->origin.endpoint.text();
  const auto attempt =
      std::make_shared<Attempt>(pool_, std::move(request), std::move(options), std::move(done));
  attempt->begin();
  return attempt;
}

HttpClient::Ticket HttpClient::reach(Duration timeout, std::function<void(const Status&)> done) {
  const auto attempt =
      std::make_shared<Attempt>(pool_, std::nullopt, Options{{}, timeout},
                                [done = std::move(done)](const Result<Response>& result) {
                                  done(result.map([](const Response&) {}));
                                });
  attempt->begin();
  return attempt;
}

}  // namespace drover::net
