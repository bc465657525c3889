// Beast is used as a parser only: its streams take ten times as long to compile.

#include "io/net/http_server.h"

#include <fmt/chrono.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>

#include "io/net/websocket.h"

namespace drover::net {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

constexpr Duration kIdleLimit = 5min;  // Between requests.
constexpr std::size_t kMostBytesArriving = 512U << 20U;

std::string head_of(const Response& response, const std::string& framing, bool keep_alive) {
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nDate: {:%a, %d %b %Y %H:%M:%S} GMT\r\n", response.status,
                  std::string_view(http::obsolete_reason(http::int_to_status(response.status))),
                  fmt::gmtime(std::time(nullptr)));
  for (const auto& [name, value] : response.headers) {
    if (!equal_ignoring_case(name, "date"))
      head += fmt::format("{}: {}\r\n", name, value.substr(0, value.find_first_of("\r\n")));
  }
  return head + framing + (keep_alive ? "\r\n\r\n" : "\r\nConnection: close\r\n\r\n");
}

class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket, std::shared_ptr<HttpService> service, HttpHandler handler)
      : loop_(loop),
        socket_(std::move(socket)),
        timer_(loop),
        service_(std::move(service)),
        handler_(std::move(handler)) {
    socket_.limit_stalls(service_->stall_limit);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override { count_arriving(0); }

  void next_request(Duration patience) {
    on_hangup_ = nullptr;
    incoming_ = std::make_unique<Incoming>();
    incoming_->parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    incoming_->parser.header_limit(kMaxHeaderSize);
    timer_.after(patience, [this] { socket_.close(); });
    parse();
  }

  void refuse(Response response) {
    keep_alive_ = false;
    forget_request();
    reply(std::move(response));
  }

  void reply(Response response) override {
    const std::string head =
        head_of(response, fmt::format("Content-Length: {}", response.body.size()), keep_alive_);
    if (!wants_body_) response.body.clear();
    send(std::move(response.body.insert(0, head)), [this] { finish(); });
  }

  void begin(const Response& head, Callback then) override {
    if (head.status == 101) {
      upgrade(std::move(then));
      return;
    }
    send(head_of(head, "Transfer-Encoding: chunked", keep_alive_), std::move(then));
  }

  void write(std::string_view bytes, Callback then) override {
    if (websocket_) {
      websocket_->write(std::string(bytes), std::move(then));
      return;
    }
    send(bytes.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes), std::move(then));
  }

  void end() override {
    if (websocket_) {
      websocket_->close();
    } else {
      send("0\r\n\r\n", [this] { finish(); });
    }
  }

  void read(const OnMessage& then) override {
    if (websocket_) websocket_->read(then);
  }

  void on_hangup(Callback callback) override {
    on_hangup_ = std::move(callback);
    if (websocket_ || !unparsed_.empty()) return;
    socket_.read([weak = weak_from_this()](const Result<std::string_view>& bytes) {
      const auto self = weak.lock();
      if (self == nullptr) return;
      if (bytes) self->unparsed_.append(*bytes);
      if (self->unparsed_.empty()) self->hang_up();
    });
  }

 private:
  struct Incoming {
    http::request_parser<http::string_body> parser;
    std::optional<Request> request;  // Set once the header is complete.
    std::size_t largest_body = kMaxBodySize;
    bool has_begun = false;
  };

  void hang_up() {
    if (on_hangup_) std::exchange(on_hangup_, nullptr)();
  }

  void upgrade(Callback then) {
    socket_.cancel_read();  // The watch for a hangup would swallow the first messages.
    websocket_.emplace(loop_, std::move(socket_), [this] {
      const auto self = shared_from_this();
      hang_up();
    });
    websocket_->accept(upgrade_headers_, std::move(then));
  }

  void receive(Callback then) {
    socket_.read(
        [self = shared_from_this(), then = std::move(then)](const Result<std::string_view>& bytes) {
          if (!bytes || bytes->empty()) return;
          self->unparsed_.append(*bytes);
          then();
        });
  }

  void send(std::string bytes, Callback then) {
    socket_.write(std::move(bytes),
                  [self = shared_from_this(), then = std::move(then)](const Status& status) {
                    if (status) {
                      then();
                    } else {
                      self->hang_up();
                    }
                  });
  }

  void expect_within(Duration limit, std::string_view part) {
    timer_.after(limit, [this, limit, part] {
      refuse(try_again(503, fmt::format("the request's {} did not arrive within {}", part,
                                        format_duration(limit))));
    });
  }

  void count_arriving(std::size_t size) {
    service_->bytes_arriving += size - std::exchange(arriving_, size);
  }

  void forget_request() {
    timer_.cancel();
    incoming_.reset();
    count_arriving(0);
    unparsed_.shrink_to_fit();
  }

  // Parses the bytes received so far. Returns a response if the request must be refused.
  std::optional<Response> feed_parser() {
    auto& parser = incoming_->parser;
    error_code error;
    while (!error && !parser.is_done() && !unparsed_.empty() &&
           parser.is_header_done() == incoming_->request.has_value()) {
      unparsed_.erase(0, parser.put(boost::asio::buffer(unparsed_), error));
    }
    if (incoming_->largest_body == kMaxBodySize) count_arriving(parser.get().body().size());
    if (error == http::error::body_limit) return too_large();
    if (error == http::error::header_limit || unparsed_.size() > 4 * kMaxHeaderSize)
      return refusal(431, fmt::format("the request header exceeds the limit of {} KiB",
                                      kMaxHeaderSize >> 10U));
    if (error && error != http::error::need_more)
      return refusal(400, "malformed HTTP request: " + error.message());
    if (!parser.is_done() && service_->bytes_arriving > kMostBytesArriving)
      return try_again(503, "too many large requests are arriving at once");
    return std::nullopt;
  }

  [[nodiscard]] Response too_large() const {
    return refusal(413, fmt::format("the request body exceeds the limit of {} MiB",
                                    incoming_->largest_body >> 20U));
  }

  void parse() {
    if (incoming_ == nullptr) return;  // The request has been refused meanwhile.
    if (!unparsed_.empty() && !std::exchange(incoming_->has_begun, true))
      expect_within(service_->header_limit, "header");
    if (std::optional<Response> refused = feed_parser()) {
      refuse(*std::move(refused));
    } else if (incoming_->parser.is_header_done() && !incoming_->request) {
      take_header();
    } else if (incoming_->parser.is_done()) {
      Request request = *std::move(incoming_->request);
      request.body = std::move(incoming_->parser.get().body());
      forget_request();
      handler_(std::move(request), shared_from_this());
    } else {
      receive([this] { parse(); });
    }
  }

  void take_header() {
    auto& parser = incoming_->parser;
    const auto& message = parser.get();
    keep_alive_ = message.keep_alive() && message.version() == 11;
    wants_body_ = message.method() != http::verb::head;
    Result<Url> url = parse_url(message.target());
    if (!url) {
      refuse(refusal(400, url.error().message));
      return;
    }
    Request& request = incoming_->request.emplace(Request{
        std::string(message.method_string()), std::string(message.target()), *std::move(url)});
    for (const auto& field : message)
      request.headers.emplace(ascii_lower(field.name_string()), field.value());
    upgrade_headers_ = request.headers.contains("upgrade") ? request.headers : StringMap{};
    const std::uint64_t length = parser.content_length().value_or(0);
    if (parser.chunked() || length > kMaxBodySize)
      incoming_->largest_body = service_->largest_body(request);
    if (length > incoming_->largest_body) {
      refuse(too_large());
      return;
    }
    parser.body_limit(incoming_->largest_body);
    parser.eager(true);
    if (!parser.is_done())
      expect_within(service_->body_limit * (incoming_->largest_body > kMaxBodySize ? 10 : 1),
                    "body");
    if (!parser.is_done() && request.headers.contains("expect")) {
      send("HTTP/1.1 100 Continue\r\n\r\n", [this] { parse(); });
    } else {
      parse();
    }
  }

  void finish() {
    if (keep_alive_) {
      next_request(kIdleLimit);
      return;
    }
    // Closing with input unread would reset the connection, and the sender would lose the answer.
    socket_.end_writing();
    timer_.after(5s, [this] { socket_.close(); });
    discard_input();
  }

  void discard_input() {
    unparsed_.clear();
    receive([this] { discard_input(); });
  }

  Loop& loop_;
  Socket socket_;
  Timer timer_;
  std::shared_ptr<HttpService> service_;
  HttpHandler handler_;
  std::unique_ptr<Incoming> incoming_;  // Null while a request is being answered.
  std::size_t arriving_ = 0;
  std::string unparsed_;
  Callback on_hangup_;
  StringMap upgrade_headers_;
  std::optional<WebSocket> websocket_;
  bool keep_alive_ = true;
  bool wants_body_ = true;
};

class WholeAnswer final : public Exchange {
 public:
  explicit WholeAnswer(std::function<void(Response)> then) : then_(std::move(then)) {}

  void reply(Response response) override { then_(std::move(response)); }
  void begin(const Response&, Callback) override { then_(refusal(503, "the answer is too long")); }
  void write(std::string_view, Callback) override {}
  void end() override {}
  void on_hangup(Callback) override {}

 private:
  std::function<void(Response)> then_;
};

}  // namespace

std::shared_ptr<Exchange> on_answer(std::function<void(Response)> then) {
  return std::make_shared<WholeAnswer>(std::move(then));
}

Response refusal(int status, std::string message) {
  return {status,
          {{"Content-Type", "text/plain; charset=utf-8"}, {"X-Content-Type-Options", "nosniff"}},
          std::move(message)};
}

Response try_again(int status, std::string message) {
  Response response = refusal(status, std::move(message));
  response.headers["Retry-After"] = "1";
  return response;
}

void serve_http(Loop& loop, Listener::Arrival arrival, std::shared_ptr<HttpService> service,
                HttpHandler handler) {
  const Duration patience = service->header_limit;
  const std::string_view limit = service->limit_of_connections;
  const auto connection = std::make_shared<Connection>(loop, std::move(arrival.socket),
                                                       std::move(service), std::move(handler));
  switch (arrival.crowding) {
    case Listener::Crowding::kNone: connection->next_request(patience); break;
    case Listener::Crowding::kByItsHost:
      connection->refuse(try_again(
          429, "too many connections from this address: see limits.http_max_conns_per_client"));
      break;
    case Listener::Crowding::kByAll:
      connection->refuse(try_again(503, fmt::format("too many connections: {}", limit)));
      break;
  }
}

}  // namespace drover::net
