#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/endian/buffers.hpp>

#include "io/net/channel.h"

namespace drover::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Length = boost::endian::big_uint32_buf_t;

constexpr std::size_t kBacklogLimit = 256U << 20U;
constexpr Duration kForLastWords = 2s;

// Outlives its channel for as long as the loop has a handler for it.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Loop& loop, std::size_t limit)
      : size_limit(limit), loop_(loop), dialing_(loop.context()) {}

  std::size_t size_limit;
  Channel::OnClose on_refusal;

  void adopt(Socket socket) {
    socket_.emplace(std::move(socket));
    begin();
  }

  void dial(const Endpoint& peer, const std::optional<Tls>& tls) {
    const auto resolver = std::make_shared<tcp::resolver>(loop_.context());
    resolver->async_resolve(peer.host, std::to_string(peer.port), tcp::resolver::numeric_service,
                            [self = shared_from_this(), resolver, tls, host = peer.host](
                                error_code error, const tcp::resolver::results_type& addresses) {
                              if (self->goes_on(error)) self->connect(addresses, tls, host);
                            });
  }

  void listen(Channel::OnMessage on_message, Channel::OnClose on_close) {
    on_message_ = std::move(on_message);
    on_close_ = std::move(on_close);
  }

  void send(std::string_view message) {
    if (backlog_.size() > kBacklogLimit) {
      loop_.post([self = shared_from_this()] { self->fail("the other end is not reading"); });
      return;
    }
    const Length length(message.size());
    backlog_.append(reinterpret_cast<const char*>(&length), sizeof length).append(message);
    write();
  }

  void close() {
    closed_ = true;
    error_code ignored;
    std::ignore = dialing_.close(ignored);
    if (!socket_) return;
    if (is_writing_) {
      socket_->limit_stalls(kForLastWords);
    } else {
      // contained: the close is deferred, because the end of a term closes every node's connection
      // at once.
      loop_.defer([self = shared_from_this()] { self->socket_->close(); });
    }
  }

 private:
  void connect(const tcp::resolver::results_type& addresses, const std::optional<Tls>& tls,
               const std::string& host) {
    asio::async_connect(
        dialing_, addresses,
        [self = shared_from_this(), tls, host](error_code error, const tcp::endpoint&) {
          if (!self->goes_on(error)) return;
          os::Fd fd(self->dialing_.release());
          const int on = 1;
          setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
          self->socket_
              .emplace(self->loop_,
                       tls ? Wire::calling(std::move(fd), *tls, host) : Wire(std::move(fd)))
              .shake_hands([self](const Status& status) {
                if (self->goes_on(status)) self->begin();
              });
        });
  }

  void begin() {
    writable_ = true;
    write();
    read();
  }

  bool goes_on(error_code error) {
    return goes_on(error ? unavailable("{}", error.message()) : Status());
  }

  bool goes_on(const Status& status) {
    if (!status) fail(status.error().message);
    return !closed_;
  }

  void fail(const std::string& why) {
    if (closed_) return;
    close();
    on_close_(why);
  }

  void write() {
    if (!writable_ || is_writing_ || backlog_.empty()) return;
    is_writing_ = true;
    socket_->write(std::exchange(backlog_, {}), [self = shared_from_this()](const Status& status) {
      // A failed write is reported by the read, after it has delivered the peer's last messages.
      self->writable_ = status.has_value();
      self->is_writing_ = false;
      self->write();
      if (self->closed_) self->close();
    });
  }

  void read() {
    socket_->read([self = shared_from_this()](const Result<std::string_view>& bytes) {
      if (!bytes || bytes->empty())
        self->fail(bytes ? "the other end closed it" : bytes.error().message);
      if (!self->closed_) self->deliver(*bytes);
    });
  }

  // Only an incomplete message is buffered, and only as many of its bytes as have arrived.
  void deliver(std::string_view bytes) {
    std::string_view rest = partial_.empty() ? bytes : partial_.append(bytes);
    for (Length length; !closed_ && rest.size() >= sizeof length;) {
      rest.copy(reinterpret_cast<char*>(&length), sizeof length);
      constexpr std::uint32_t kTlsGreeting = 0x1603;
      if (length.value() > size_limit) {
        const std::string why =
            length.value() >> 16U == kTlsGreeting
                ? "it speaks TLS, and this agent's tls block does not set rpc"
                : fmt::format("a message exceeds the limit of {} MiB", size_limit >> 20U);
        if (on_refusal) on_refusal(why);
        fail(why);
        return;
      }
      if (rest.size() < sizeof length + length.value()) break;
      on_message_(rest.substr(sizeof length, length.value()));
      rest.remove_prefix(sizeof length + length.value());
    }
    if (closed_) return;
    if (rest.data() != partial_.data()) std::string(rest).swap(partial_);
    read();
  }

  Loop& loop_;
  tcp::socket dialing_;
  std::optional<Socket> socket_;
  Channel::OnMessage on_message_;
  Channel::OnClose on_close_;
  std::string partial_;
  std::string backlog_;
  bool writable_ = false;
  bool is_writing_ = false;
  bool closed_ = false;
};

class TcpChannel final : public Channel {
 public:
  TcpChannel(Loop& loop, Endpoint peer, std::size_t size_limit)
      : peer_(std::move(peer)), stream_(std::make_shared<Stream>(loop, size_limit)) {}
  TcpChannel(const TcpChannel&) = delete;
  TcpChannel& operator=(const TcpChannel&) = delete;
  ~TcpChannel() override { stream_->close(); }

  Stream& stream() { return *stream_; }
  [[nodiscard]] std::string peer() const override { return peer_.text(); }
  void listen(OnMessage on_message, OnClose on_close) override {
    stream_->listen(std::move(on_message), std::move(on_close));
  }
  void send(std::string message) override { stream_->send(message); }
  void set_size_limit(std::size_t limit) override { stream_->size_limit = limit; }
  void on_refusal(const OnClose& last_words) override { stream_->on_refusal = last_words; }

 private:
  Endpoint peer_;
  std::shared_ptr<Stream> stream_;
};

}  // namespace

std::unique_ptr<Channel> accept_channel(Loop& loop, Socket socket, const Endpoint& peer,
                                        std::size_t size_limit) {
  auto channel = std::make_unique<TcpChannel>(loop, peer, size_limit);
  channel->stream().adopt(std::move(socket));
  return channel;
}

std::unique_ptr<Channel> dial_channel(Loop& loop, const Endpoint& peer,
                                      const std::optional<Tls>& tls, std::size_t size_limit) {
  auto channel = std::make_unique<TcpChannel>(loop, peer, size_limit);
  channel->stream().dial(peer, tls);
  return channel;
}

}  // namespace drover::net
