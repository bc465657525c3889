// Beast is used as a parser only: its streams take ten times as long to compile.

#include "net/http_server.h"

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>

#include "net/websocket.h"

namespace drover::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr Duration kIdleLimit = 5min;  // For a whole request to arrive, or one write to be taken.

std::string head_of(const Response& response, const std::string& framing, bool keep_alive) {
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\n", response.status,
                  std::string_view(http::obsolete_reason(http::int_to_status(response.status))));
  for (const auto& [name, value] : response.headers) {
    head += fmt::format("{}: {}\r\n", name, value.substr(0, value.find_first_of("\r\n")));
  }
  return head + framing + (keep_alive ? "\r\n\r\n" : "\r\nConnection: close\r\n\r\n");
}

class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, tcp::socket socket, HttpHandler handler)
      : loop_(loop), socket_(std::move(socket)), timer_(loop), handler_(std::move(handler)) {}

  void next_request() {
    on_hangup_ = nullptr;
    parser_.emplace();
    parser_->eager(true);
    parser_->body_limit(kMaxBodySize);
    parser_->header_limit(kMaxHeaderSize);
    continued_ = false;
    close_after(kIdleLimit);
    parse(*parser_);
  }

  void reply(Response response) override {
    std::string head =
        head_of(response, fmt::format("Content-Length: {}", response.body.size()), keep_alive_);
    send(std::move(head), wants_body_ ? std::move(response.body) : "", [this] { finish(); });
  }

  void begin(const Response& head, Callback then) override {
    if (head.status == 101) {
      upgrade(std::move(then));
      return;
    }
    send(head_of(head, "Transfer-Encoding: chunked", keep_alive_), "", std::move(then));
  }

  void write(std::string_view bytes, Callback then) override {
    if (websocket_) {
      websocket_->write(std::string(bytes), std::move(then));
      return;
    }
    send(bytes.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes), "",
         std::move(then));
  }

  void end() override {
    websocket_ ? websocket_->close() : send("0\r\n\r\n", "", [this] { finish(); });
  }

  void read(const OnMessage& then) override {
    if (websocket_) websocket_->read(then);
  }

  void on_hangup(Callback callback) override {
    on_hangup_ = std::move(callback);
    if (websocket_) return;
    socket_.async_wait(tcp::socket::wait_read, [weak = weak_from_this()](error_code error) {
      const auto self = weak.lock();
      if (!self || !self->on_hangup_ || self->websocket_) return;
      char byte = 0;
      const ssize_t count =
          error ? 0 : recv(self->socket_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
      const bool gone = count == 0 || (count < 0 && errno != EAGAIN);
      if (gone) std::exchange(self->on_hangup_, nullptr)();
    });
  }

 private:
  using Parser = http::request_parser<http::string_body>;

  void upgrade(Callback then) {
    websocket_.emplace(loop_, os::Fd(socket_.release()), [this] {
      const auto self = shared_from_this();
      if (on_hangup_) std::exchange(on_hangup_, nullptr)();
    });
    websocket_->accept(upgrade_headers_, std::move(then));
  }

  void close_after(Duration delay) {
    timer_.after(delay, [this] { socket_.close(); });
  }

  void receive(Callback then) {
    socket_.async_read_some(
        asio::buffer(buffer_),
        [self = shared_from_this(), then = std::move(then)](error_code error, std::size_t count) {
          if (error) return;
          self->unparsed_.append(self->buffer_.data(), count);
          then();
        });
  }

  void send(std::string head, std::string body, Callback then) {
    outgoing_ = {std::move(head), std::move(body)};
    close_after(kIdleLimit);
    const std::array<asio::const_buffer, 2> parts{asio::buffer(outgoing_[0]),
                                                  asio::buffer(outgoing_[1])};
    asio::async_write(
        socket_, parts,
        [self = shared_from_this(), then = std::move(then)](error_code error, std::size_t) {
          self->outgoing_ = {};
          if (!error) then();
          if (error && self->on_hangup_) std::exchange(self->on_hangup_, nullptr)();
        });
  }

  void parse(Parser& parser) {
    error_code error;
    while (!error && !parser.is_done() && !unparsed_.empty()) {
      unparsed_.erase(0, parser.put(asio::buffer(unparsed_), error));
    }
    if (error == http::error::body_limit) {
      refuse(413, fmt::format("the request body exceeds the limit of {} MiB", kMaxBodySize >> 20U));
    } else if (error == http::error::header_limit || unparsed_.size() > 2 * kMaxHeaderSize) {
      refuse(431,
             fmt::format("the request header exceeds the limit of {} KiB", kMaxHeaderSize >> 10U));
    } else if (error && error != http::error::need_more) {
      refuse(400, "malformed HTTP request: " + error.message());
    } else if (parser.is_done()) {
      dispatch(parser.release());
    } else if (parser.is_header_done() && parser.get().count(http::field::expect) > 0 &&
               !std::exchange(continued_, true)) {
      send("HTTP/1.1 100 Continue\r\n\r\n", "", [this, &parser] { parse(parser); });
    } else {
      receive([this, &parser] { parse(parser); });
    }
  }

  void dispatch(http::request<http::string_body> message) {
    timer_.cancel();
    keep_alive_ = message.keep_alive() && message.version() == 11;
    wants_body_ = message.method() != http::verb::head;
    Result<Url> url = parse_url(message.target());
    if (!url) {
      refuse(400, url.error().message);
      return;
    }
    Request request{std::string(message.method_string()),
                    std::string(message.target()),
                    *std::move(url),
                    {},
                    std::move(message.body())};
    for (const auto& field : message)
      request.headers.emplace(ascii_lower(field.name_string()), field.value());
    upgrade_headers_ = request.headers.contains("upgrade") ? request.headers : StringMap{};
    handler_(std::move(request), shared_from_this());
  }

  void refuse(int status, std::string message) {
    keep_alive_ = false;
    reply({status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(message)});
  }

  void finish() {
    if (keep_alive_) {
      next_request();
      return;
    }
    // Closing with input unread would reset the connection, and the sender would lose the answer.
    shutdown(socket_.native_handle(), SHUT_WR);
    close_after(5s);
    discard_input();
  }

  void discard_input() {
    unparsed_.clear();
    receive([this] { discard_input(); });
  }

  Loop& loop_;
  tcp::socket socket_;
  Timer timer_;
  HttpHandler handler_;
  std::optional<Parser> parser_;
  std::array<char, 8192> buffer_{};
  std::string unparsed_;
  std::array<std::string, 2> outgoing_;
  Callback on_hangup_;
  StringMap upgrade_headers_;
  std::optional<WebSocket> websocket_;
  bool continued_ = false;
  bool keep_alive_ = true;
  bool wants_body_ = true;
};

}  // namespace

void serve_http(Loop& loop, os::Fd socket, HttpHandler handler) {
  std::make_shared<Connection>(loop, tcp::socket(loop.context(), tcp::v4(), socket.release()),
                               std::move(handler))
      ->next_request();
}

}  // namespace drover::net
