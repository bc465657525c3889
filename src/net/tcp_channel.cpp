#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/endian/buffers.hpp>

#include "net/channel.h"

namespace drover::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Length = boost::endian::big_uint32_buf_t;

constexpr std::size_t kBacklogLimit = 256U << 20U;
// A server has thousands of connections, nearly all of them idle.
constexpr std::size_t kRestingBufferSize = 1024;

// Outlives its channel for as long as Asio has a handler for it.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Loop& loop, std::size_t size_limit)
      : loop_(loop), socket_(loop.context()), size_limit_(size_limit) {}

  void adopt(os::Fd socket) {
    socket_.assign(tcp::v4(), socket.release());
    begin();
  }

  void dial(const Endpoint& peer) {
    const auto resolver = std::make_shared<tcp::resolver>(loop_.context());
    resolver->async_resolve(peer.host, std::to_string(peer.port), tcp::resolver::numeric_service,
                            [self = shared_from_this(), resolver](
                                error_code error, const tcp::resolver::results_type& addresses) {
                              if (self->goes_on(error)) self->connect(addresses);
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
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): it is `ignored` again.
  }

 private:
  void connect(const tcp::resolver::results_type& addresses) {
    asio::async_connect(
        socket_, addresses, [self = shared_from_this()](error_code error, const tcp::endpoint&) {
          if (!self->goes_on(error)) return;
          const int on = 1;
          setsockopt(self->socket_.native_handle(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
          self->begin();
        });
  }

  void begin() {
    writable_ = true;
    write();
    read();
  }

  bool goes_on(error_code error) {
    if (error) fail(error == asio::error::eof ? "the other end closed it" : error.message());
    return !closed_;
  }

  void fail(const std::string& why) {
    if (closed_) return;
    close();
    on_close_(why);
  }

  void write() {
    if (!writable_ || backlog_.empty()) return;
    writable_ = false;
    auto bytes = std::make_unique<std::string>(std::exchange(backlog_, {}));
    const asio::const_buffer buffer = asio::buffer(*bytes);
    asio::async_write(
        socket_, buffer,
        [self = shared_from_this(), bytes = std::move(bytes)](error_code error, std::size_t) {
          // The read says why, after it has delivered the other end's last words.
          self->writable_ = !error;
          self->write();
        });
  }

  // The buffer grows with what has really come, whatever length was announced.
  void read() {
    if (filled_ == 0 && buffer_.size() > kRestingBufferSize) buffer_ = std::vector<char>();
    buffer_.resize(std::max({buffer_.size(), kRestingBufferSize, 2 * filled_}));
    socket_.async_read_some(asio::buffer(buffer_) + filled_,
                            [self = shared_from_this()](error_code error, std::size_t count) {
                              self->filled_ += count;
                              if (self->goes_on(error)) self->deliver();
                            });
  }

  void deliver() {
    std::string_view rest(buffer_.data(), filled_);
    for (Length length; !closed_ && rest.size() >= sizeof length;) {
      rest.copy(reinterpret_cast<char*>(&length), sizeof length);
      if (length.value() > size_limit_)
        fail(fmt::format("a message exceeds the limit of {} MiB", size_limit_ >> 20U));
      if (rest.size() < sizeof length + length.value()) break;
      on_message_(rest.substr(sizeof length, length.value()));
      rest.remove_prefix(sizeof length + length.value());
    }
    if (closed_) return;
    std::memmove(buffer_.data(), rest.data(), rest.size());
    filled_ = rest.size();
    read();
  }

  Loop& loop_;
  tcp::socket socket_;
  std::size_t size_limit_;
  Channel::OnMessage on_message_;
  Channel::OnClose on_close_;
  std::vector<char> buffer_;
  std::size_t filled_ = 0;
  std::string backlog_;
  bool writable_ = false;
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

 private:
  Endpoint peer_;
  std::shared_ptr<Stream> stream_;
};

}  // namespace

std::unique_ptr<Channel> accept_channel(Loop& loop, os::Fd socket, const Endpoint& peer,
                                        std::size_t size_limit) {
  auto channel = std::make_unique<TcpChannel>(loop, peer, size_limit);
  channel->stream().adopt(std::move(socket));
  return channel;
}

std::unique_ptr<Channel> dial_channel(Loop& loop, const Endpoint& peer, std::size_t size_limit) {
  auto channel = std::make_unique<TcpChannel>(loop, peer, size_limit);
  channel->stream().dial(peer);
  return channel;
}

}  // namespace drover::net
