#include "net/http_client.h"

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>

namespace drover::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;

Response read_response(tcp::socket& socket, const BodySink& sink) {
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  std::string unparsed;
  std::array<char, 65536> buffer{};
  while (!parser.is_done()) {
    unparsed.append(buffer.data(), socket.read_some(asio::buffer(buffer)));
    boost::system::error_code error;
    while (!error && !parser.is_done() && !unparsed.empty()) {
      unparsed.erase(0, parser.put(asio::buffer(unparsed), error));
    }
    if (error && error != http::error::need_more) throw boost::system::system_error(error);
    if (sink && parser.is_header_done() && parser.get().result() == http::status::ok) {
      sink(std::exchange(parser.get().body(), ""));
    }
  }
  Response response{
      static_cast<int>(parser.get().result_int()), {}, std::move(parser.get().body())};
  for (const auto& field : parser.get())
    response.headers.emplace(ascii_lower(field.name_string()), field.value());
  return response;
}

}  // namespace

Result<Response> fetch(const Url& server, std::string_view method, const std::string& target,
                       const StringMap& headers, std::string_view body, const BodySink& sink) {
  const std::string port = server.port.empty() ? "80" : server.port;
  const std::string authority =
      (contains(server.host, ":") ? "[" + server.host + "]" : server.host) + ":" + port;
  std::string request = fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n", method,
                                    target, authority, body.size());
  for (const auto& [name, value] : headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      return invalid("{} cannot hold a line break", name);
    request += fmt::format("{}: {}\r\n", name, value);
  }
  request.append("\r\n").append(body);
  try {
    asio::io_context context;
    tcp::socket socket(context);
    asio::connect(
        socket, tcp::resolver(context).resolve(server.host, port, tcp::resolver::numeric_service));
    asio::write(socket, asio::buffer(request));
    return read_response(socket, sink);
  } catch (const boost::system::system_error& error) {
    return unavailable("no answer from http://{}: {}", authority, error.code().message());
  }
}

}  // namespace drover::net
