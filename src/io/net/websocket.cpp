// The only file that compiles Beast's streams.

#include "io/net/websocket.h"

#include <boost/asio/io_context.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace drover::net {

namespace beast = boost::beast;
namespace websocket = beast::websocket;
using boost::system::error_code;

namespace transport {

// A Socket, as Beast wants its streams.
class Stream {
 public:
  using executor_type = boost::asio::io_context::executor_type;

  Stream(Loop& loop, Socket socket) : loop_(loop), socket_(std::move(socket)) {}

  executor_type get_executor() { return loop_.context().get_executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& room, Handler handler) {
    socket_.read(
        [room, done = shared(std::move(handler))](const Result<std::string_view>& bytes) {
          const std::string_view got = bytes.value_or("");
          done(got.empty() ? boost::asio::error::eof : error_code(),
               boost::asio::buffer_copy(room, boost::asio::buffer(got.data(), got.size())));
        },
        boost::asio::buffer_size(room));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& bytes, Handler handler) {
    socket_.write(beast::buffers_to_string(bytes),
                  [size = boost::asio::buffer_size(bytes),
                   done = shared(std::move(handler))](const Status& status) {
                    done(status ? error_code() : boost::asio::error::broken_pipe, size);
                  });
  }

  friend void beast_close_socket(Stream& stream) { stream.socket_.close(); }

  template <class Handler>
  friend void async_teardown(beast::role_type, Stream& stream, Handler handler) {
    stream.socket_.end_writing();
    stream.socket_.read([done = shared(std::move(handler))](const auto&) { done(error_code()); });
  }

 private:
  // Beast's handlers cannot be copied.
  template <class Handler>
  static auto shared(Handler handler) {
    return [held = std::make_shared<Handler>(std::move(handler))](auto... results) {
      (*held)(results...);
    };
  }

  Loop& loop_;
  Socket socket_;
};

}  // namespace transport

struct WebSocket::Impl : std::enable_shared_from_this<Impl> {
  Impl(Loop& loop, Socket socket, Callback hangup)
      : stream(loop, std::move(socket)), on_hangup(std::move(hangup)) {
    stream.read_message_max(kMaxMessageSize);
    stream.auto_fragment(false);
    stream.set_option(websocket::stream_base::timeout{30s, websocket::stream_base::none(), false});
  }

  // One handler type serves all operations, so that each of Beast's operations is compiled once.
  struct Completion {
    std::shared_ptr<Impl> impl;
    Callback then;

    void operator()(error_code error, std::size_t = 0) const {
      if (!impl->on_hangup) return;
      if (error) {
        std::exchange(impl->on_hangup, nullptr)();
      } else {
        then();
      }
    }
  };
  Completion upon(Callback then) { return {shared_from_this(), std::move(then)}; }

  websocket::stream<transport::Stream, false> stream;
  Callback on_hangup;  // Empty once the connection has ended.
  beast::flat_buffer incoming;
  std::string outgoing;
  websocket::response_type answer;
  bool is_reading = false;
  bool is_closing = false;
};

WebSocket::WebSocket(Loop& loop, Socket socket, Callback on_hangup)
    : impl_(std::make_shared<Impl>(loop, std::move(socket), std::move(on_hangup))) {}

WebSocket::~WebSocket() {
  impl_->on_hangup = nullptr;
  if (!impl_->is_closing) beast::close_socket(impl_->stream.next_layer());
}

void WebSocket::accept(const StringMap& headers, Callback then) {
  beast::http::request<beast::http::empty_body> request(beast::http::verb::get, "/", 11);
  for (const auto& [name, value] : headers) request.set(name, value);
  // A browser that has offered subprotocols requires the response to name one.
  if (beast::http::token_list(request[beast::http::field::sec_websocket_protocol])
          .exists("drover")) {
    impl_->stream.set_option(
        websocket::stream_base::decorator([](websocket::response_type& response) {
          response.set(beast::http::field::sec_websocket_protocol, "drover");
        }));
  }
  impl_->stream.async_accept(request, impl_->upon(std::move(then)));
}

void WebSocket::ask(const std::string& host, const std::string& target, const StringMap& headers,
                    std::function<void(Response)> then) {
  impl_->stream.set_option(
      websocket::stream_base::decorator([headers](websocket::request_type& request) {
        for (const auto& [name, value] : headers) request.set(name, value);
      }));
  const Impl::Completion done = impl_->upon([impl = impl_.get(), then = std::move(then)] {
    then({static_cast<int>(impl->answer.result_int()), {}, impl->answer.body()});
  });
  impl_->stream.async_handshake(impl_->answer, host, target, [done](error_code error) {
    done(error == websocket::error::upgrade_declined ? error_code() : error);
  });
}

void WebSocket::read(std::function<void(std::string)> then) {
  if (impl_->is_closing || std::exchange(impl_->is_reading, true)) return;
  impl_->stream.async_read(impl_->incoming,
                           impl_->upon([impl = impl_.get(), then = std::move(then)] {
                             std::string message = beast::buffers_to_string(impl->incoming.data());
                             impl->incoming.clear();
                             impl->is_reading = false;
                             then(std::move(message));
                           }));
}

void WebSocket::write(std::string message, Callback then) {
  impl_->outgoing = std::move(message);
  impl_->stream.async_write(boost::asio::buffer(impl_->outgoing), impl_->upon(std::move(then)));
}

void WebSocket::close() {
  impl_->on_hangup = nullptr;
  if (!std::exchange(impl_->is_closing, true))
    impl_->stream.async_close(websocket::close_code::normal, impl_->upon({}));
}

}  // namespace drover::net
