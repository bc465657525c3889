#include "net/http_client.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>

namespace drover::net {
namespace {

namespace http = boost::beast::http;

Failure socket_error() { return unavailable("{}", std::generic_category().message(errno)); }

Status send_all(int socket, std::string_view bytes, const os::Patience& patience) {
  while (!bytes.empty()) {
    TRY(patience.await(socket, POLLOUT));
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) return socket_error();
    if (count > 0) bytes.remove_prefix(count);
  }
  return {};
}

Result<Response> read_response(int socket, std::size_t read_size, const os::Patience& patience,
                               const BodySink& sink) {
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  std::string unparsed;
  std::string buffer(read_size, '\0');
  while (!parser.is_done()) {
    TRY(patience.await(socket, POLLIN));
    const ssize_t count = recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) return socket_error();
    if (count == 0 && !parser.is_header_done()) return unavailable("End of file");
    boost::system::error_code error;
    if (count == 0) parser.put_eof(error);
    if (count > 0) unparsed.append(buffer.data(), count);
    while (!error && !parser.is_done() && !unparsed.empty())
      unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), error));
    if (error && error != http::error::need_more) return unavailable("{}", error.message());
    if (sink && parser.is_header_done() && parser.get().result() == http::status::ok)
      sink(std::exchange(parser.get().body(), ""));
  }
  Response response{
      static_cast<int>(parser.get().result_int()), {}, std::move(parser.get().body())};
  for (const auto& field : parser.get())
    response.headers.emplace(ascii_lower(field.name_string()), field.value());
  return response;
}

}  // namespace

std::string authority_of(const Url& server) {
  return (contains(server.host, ":") ? "[" + server.host + "]" : server.host) + ":" +
         (server.port.empty() ? "80" : server.port);
}

Result<os::Fd> connect_to(const Url& server, std::chrono::seconds limit) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(
          server.host.c_str(), server.port.empty() ? "80" : server.port.c_str(), &wanted, &first))
    return unavailable("{}", gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    os::Fd fd(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval timeout{.tv_sec = limit.count()};
    setsockopt(fd.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (fd && connect(fd.get(), entry->ai_addr, entry->ai_addrlen) == 0) return fd;
    if (errno == EINPROGRESS) errno = ETIMEDOUT;
  }
  return socket_error();
}

Result<Response> fetch_over(int socket, const Request& request, const os::Patience& patience,
                            const BodySink& sink) {
  std::string text = fmt::format("{} {} HTTP/1.1\r\nContent-Length: {}\r\n", request.method,
                                 request.target, request.body.size());
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      return invalid("{} cannot hold a line break", name);
    text += fmt::format("{}: {}\r\n", name, value);
  }
  TRY(send_all(socket, text.append("\r\n").append(request.body), patience));
  return read_response(socket, request.headers.contains("Upgrade") ? 1 : 32768, patience, sink);
}

Result<Response> fetch(const Url& server, std::string_view method, const std::string& target,
                       const StringMap& headers, std::string_view body, const BodySink& sink) {
  Request request{std::string(method), target, {}, headers, std::string(body)};
  request.headers["Host"] = authority_of(server);
  Result<Response> response = connect_to(server).and_then(
      [&](const os::Fd& socket) { return fetch_over(socket.get(), request, {}, sink); });
  if (response || response.error().code != Error::Code::kUnavailable) return response;
  return unavailable("no answer from http://{}: {}", authority_of(server),
                     response.error().message);
}

}  // namespace drover::net
