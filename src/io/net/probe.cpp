#include "io/net/probe.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

namespace drover::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

asio::ssl::context& tls_context() {
  static asio::ssl::context context = [] {
    asio::ssl::context made(asio::ssl::context::tls_client);
    SSL_CTX_set_default_verify_paths(made.native_handle());
    return made;
  }();
  return context;
}

class Attempt : public std::enable_shared_from_this<Attempt> {
 public:
  Attempt(Loop& loop, std::shared_ptr<const Probe> probe,
          std::function<void(Result<Response>)> done)
      : probe_(std::move(probe)), done_(std::move(done)), socket_(loop.context()), timer_(loop) {
    expect_response();
  }

  void begin() {
    timer_.after(probe_->timeout, [this] {
      finish(fmt::format("no answer within {}", format_duration(probe_->timeout)));
    });
    const Endpoint& peer = probe_->peer;
    error_code is_name;
    const asio::ip::address address = asio::ip::make_address(peer.host, is_name);
    if (!is_name) {  // The resolver has a thread, which most probes need not wake.
      socket_.async_connect(tcp::endpoint(address, peer.port), then(&Attempt::connected));
      return;
    }
    const auto resolver = std::make_shared<tcp::resolver>(socket_.get_executor());
    resolver->async_resolve(peer.host, std::to_string(peer.port), tcp::resolver::numeric_service,
                            [self = shared_from_this(), resolver](
                                error_code error, const tcp::resolver::results_type& found) {
                              if (self->goes_on(error))
                                asio::async_connect(self->socket_, found,
                                                    self->then(&Attempt::connected));
                            });
  }

 private:
  struct Continuation {
    std::shared_ptr<Attempt> self;
    void (Attempt::*next)();
    void operator()(error_code error, const auto&...) const {
      if (self->goes_on(error)) (self.get()->*next)();
    }
  };

  Continuation then(void (Attempt::*next)()) { return {shared_from_this(), next}; }

  bool goes_on(error_code error) {
    if (error) finish(error == asio::error::eof ? "the connection was closed" : error.message());
    return done_ != nullptr;
  }

  void connected() {
    if (probe_->request.empty()) {
      finish("");
    } else if (probe_->uses_tls) {
      shake_hands();
    } else {
      ask();
    }
  }

  void shake_hands() {
    const std::string& name = probe_->tls_name.empty() ? probe_->peer.host : probe_->tls_name;
    tls_ = std::make_unique<asio::ssl::stream<tcp::socket&>>(socket_, tls_context());
    error_code is_name;
    asio::ip::make_address(name, is_name);
    if (is_name) SSL_set_tlsext_host_name(tls_->native_handle(), name.c_str());
    if (!probe_->trusts_any_certificate) {
      tls_->set_verify_mode(asio::ssl::verify_peer);
      tls_->set_verify_callback(asio::ssl::host_name_verification(name));
    }
    tls_->async_handshake(asio::ssl::stream_base::client, then(&Attempt::ask));
  }

  void ask() {
    const asio::const_buffer bytes = asio::buffer(probe_->request);
    tls_ != nullptr ? asio::async_write(*tls_, bytes, then(&Attempt::read))
                    : asio::async_write(socket_, bytes, then(&Attempt::read));
  }

  void read() {
    const auto take = [self = shared_from_this()](error_code error, std::size_t count) {
      if (self->goes_on(error)) self->parse(count);
    };
    tls_ != nullptr ? tls_->async_read_some(asio::buffer(buffer_), take)
                    : socket_.async_read_some(asio::buffer(buffer_), take);
  }

  void expect_response() {
    parser_ = std::make_unique<http::response_parser<http::buffer_body>>();
    parser_->eager(true);
    parser_->skip(probe_->request.starts_with("HEAD "));
    parser_->header_limit(64U << 10U);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_->get().body() = {body_.data(), body_.size()};
  }

  void parse(std::size_t count) {
    unparsed_.append(buffer_.data(), count);
    error_code error;
    while (!error && !parser_->is_done() && !unparsed_.empty()) {
      unparsed_.erase(0, parser_->put(asio::buffer(unparsed_), error));
      if (parser_->is_done() && parser_->get().result_int() < 200) expect_response();
    }
    if (parser_->is_done()) {
      finish("");
    } else if (error == http::error::need_more || goes_on(error)) {
      read();
    }
  }

  // Once there is a status, what became of the body does not matter.
  void finish(const std::string& trouble) {
    const auto done = std::exchange(done_, nullptr);
    if (done == nullptr) return;
    timer_.cancel();
    error_code ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): it is `ignored` again.
    if (parser_->is_header_done()) {
      done(Response{static_cast<int>(parser_->get().result_int()),
                    {},
                    {body_.data(), body_.size() - parser_->get().body().size}});
    } else {
      done(trouble.empty() ? Result<Response>(Response{.status = 0}) : unavailable("{}", trouble));
    }
  }

  std::shared_ptr<const Probe> probe_;
  std::function<void(Result<Response>)> done_;
  tcp::socket socket_;
  std::unique_ptr<asio::ssl::stream<tcp::socket&>> tls_;
  Timer timer_;
  std::array<char, 2048> buffer_{};
  std::string unparsed_;
  std::array<char, kMaxProbeOutput> body_{};
  std::unique_ptr<http::response_parser<http::buffer_body>> parser_;
};

}  // namespace

void send_probe(Loop& loop, std::shared_ptr<const Probe> probe,
                std::function<void(Result<Response>)> done) {
  std::make_shared<Attempt>(loop, std::move(probe), std::move(done))->begin();
}

}  // namespace drover::net
