#include "io/net/transfer.h"

#include <poll.h>
#include <unistd.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/text.h"

namespace drover::net {

namespace http = boost::beast::http;

// Beast's own would reserve whatever length the other end announces.
struct GrowingBody : http::string_body {
  struct reader : http::string_body::reader {
    using http::string_body::reader::reader;
    static void init(const boost::optional<std::uint64_t>&, boost::system::error_code& error) {
      error = {};
    }
  };
};

struct Transfer::Impl {
  void expect_response() {
    parser.emplace();
    parser->eager(true);
    parser->skip(is_head);
    parser->header_limit(64U << 10U);
    parser->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  [[nodiscard]] bool is_over() const {
    return parser->is_done() ||
           (options.longest_body && parser->get().body().size() >= *options.longest_body);
  }

  Status read_more_of_body() {
    outgoing.resize(std::min<std::int64_t>(options.body_size, 1 << 18));
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(options.body_file, outgoing.data(), outgoing.size()));
    if (count <= 0) return unavailable("the file to send has become shorter, or cannot be read");
    outgoing.resize(count);
    sent = 0;
    options.body_size -= count;
    return {};
  }

  Result<std::int16_t> send(Wire& wire) {
    while (sent < outgoing.size()) {
      const Wire::Progress progress = TRY(wire.write(std::string_view(outgoing).substr(sent)));
      if (progress.awaits != 0) return progress.awaits;
      sent += progress.count;
      if (sent == outgoing.size() && options.body_size > 0) TRY(read_more_of_body());
    }
    return POLLIN;
  }

  // An empty `bytes` means the end of the stream.
  Status parse(std::string_view bytes) {
    if (bytes.empty() && !parser->is_header_done()) return unavailable("the connection was closed");
    has_heard = true;
    boost::system::error_code error;
    if (bytes.empty()) parser->put_eof(error);
    unparsed += bytes;
    while (!error && !parser->is_done() && !unparsed.empty()) {
      unparsed.erase(0, parser->put(boost::asio::buffer(unparsed), error));
      if (parser->is_done() && parser->get().result_int() < 200 && !upgrades) expect_response();
    }
    if (error && error != http::error::need_more) return unavailable("{}", error.message());
    if (options.sink && parser->is_header_done() && parser->get().result() == http::status::ok)
      options.sink(std::exchange(parser->get().body(), ""));
    return {};
  }

  // Reads once, unless `takes_all` is set, so that a fast sender cannot hold up other connections.
  Result<std::int16_t> receive(Wire& wire, bool takes_all) {
    std::array<char, 32768> room;  // NOLINT(*-member-init): it is written before it is read.
    do {
      const Wire::Progress progress =
          TRY(wire.read(std::span(room).first(upgrades ? 1 : room.size())));
      if (progress.awaits != 0) return progress.awaits;
      TRY(parse({room.data(), progress.count}));
    } while (!is_over() && (takes_all || wire.has_pending()));
    return is_over() ? 0 : POLLIN;
  }

  Options options;
  bool is_head = false;
  bool upgrades = false;
  std::string outgoing{};
  std::size_t sent = 0;
  bool has_heard = false;
  std::string unparsed{};
  std::optional<http::response_parser<GrowingBody>> parser{};
};

Transfer::Transfer(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Transfer::Transfer(Transfer&&) noexcept = default;
Transfer::~Transfer() = default;

Result<Transfer> Transfer::of(const Request& request, Options options) {
  auto impl = std::make_unique<Impl>();
  impl->is_head = request.method == "HEAD";
  impl->upgrades = request.headers.contains("Upgrade");
  impl->outgoing = fmt::format("{} {} HTTP/1.1\r\nContent-Length: {}\r\n", request.method,
                               request.target, request.body.size() + options.body_size);
  options.more_headers.insert(options.more_headers.begin(), request.headers.begin(),
                              request.headers.end());
  for (const auto& [name, value] : options.more_headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      return invalid("{} cannot hold a line break", name);
    if (!equal_ignoring_case(name, "content-length"))
      impl->outgoing += fmt::format("{}: {}\r\n", name, value);
  }
  impl->outgoing.append("\r\n").append(request.body);
  impl->options = std::move(options);
  impl->expect_response();
  return Transfer(std::move(impl));
}

Result<std::int16_t> Transfer::advance(Wire& wire) {
  if (impl_->sent == impl_->outgoing.size()) return impl_->receive(wire, false);
  Result<std::int16_t> sending = impl_->send(wire);
  if (sending) return sending;
  // After a failed write, read on, since the peer may have said why it stopped reading.
  Result<std::int16_t> receiving = impl_->receive(wire, true);
  const bool says_why = receiving ? *receiving == 0 : receiving.error().message.starts_with("TLS");
  return says_why ? receiving : sending;
}

bool Transfer::has_heard_anything() const { return impl_->has_heard; }

bool Transfer::has_status() const { return impl_->parser->is_header_done(); }

bool Transfer::leaves_it_open() const {
  return impl_->parser->is_done() && impl_->parser->keep_alive() && !impl_->upgrades &&
         impl_->unparsed.empty() && impl_->sent == impl_->outgoing.size();
}

Response Transfer::take() {
  auto& message = impl_->parser->get();
  Response response{static_cast<int>(message.result_int()), {}, std::move(message.body())};
  if (response.body.size() > impl_->options.longest_body.value_or(response.body.size()))
    response.body.resize(*impl_->options.longest_body);
  for (const auto& field : message)
    response.headers.emplace(ascii_lower(field.name_string()), field.value());
  return response;
}

}  // namespace drover::net
