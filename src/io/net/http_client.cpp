#include "io/net/http_client.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>

namespace drover::net {
namespace {

namespace http = boost::beast::http;

// Tries `step` until it has nothing to wait for.
Result<std::size_t> persist(const Wire& wire, const os::Patience& patience, auto step) {
  while (true) {
    const Wire::Progress progress = TRY(step());
    if (progress.awaits == 0) return progress.count;
    TRY(patience.await(wire.fd(), progress.awaits));
  }
}

Status send_all(Wire& wire, std::string_view bytes, const os::Patience& patience) {
  while (!bytes.empty())
    bytes.remove_prefix(TRY(persist(wire, patience, [&] { return wire.write(bytes); })));
  return {};
}

Result<os::Fd> connect_to(const addrinfo& address, const os::Patience& patience) {
  os::Fd fd(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  int error = fd && connect(fd.get(), address.ai_addr, address.ai_addrlen) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    TRY(patience.await(fd.get(), POLLOUT));
    socklen_t size = sizeof error;
    getsockopt(fd.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) return unavailable("{}", std::generic_category().message(error));
  const int on = 1;
  setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return fd;
}

std::string port_of(const Url& server) {
  if (!server.port.empty()) return server.port;
  return server.scheme == "https" ? "443" : "80";
}

Result<Response> read_response(Wire& wire, std::size_t read_size, const os::Patience& patience,
                               const BodySink& sink) {
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  std::string unparsed;
  std::string buffer(read_size, '\0');
  while (!parser.is_done()) {
    if (!wire.has_pending()) TRY(patience.await(wire.fd(), POLLIN));
    const std::size_t count = TRY(persist(wire, patience, [&] { return wire.read(buffer); }));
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

Result<Url> parse_server(std::string_view address) {
  Result<Url> url = parse_url(address);
  if (url && (url->scheme == "http" || url->scheme == "https") && !url->host.empty()) return url;
  return invalid("the address {} must begin with http:// or https://, and a host", quote(address));
}

std::string authority_of(const Url& server) {
  return (contains(server.host, ":") ? "[" + server.host + "]" : server.host) + ":" +
         port_of(server);
}

Result<Wire> connect_to(const Url& server, const os::Patience& patience, const Tls::Settings& tls) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(server.host.c_str(), port_of(server).c_str(), &wanted, &first))
    return unavailable("{}", gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  Result<os::Fd> fd = connect_to(*first, patience);
  for (const addrinfo* other = first->ai_next; !fd && other != nullptr; other = other->ai_next)
    fd = connect_to(*other, patience);
  if (!fd) return Failure(fd.error());
  if (server.scheme != "https") return Wire(*std::move(fd));
  Wire wire = Wire::calling(*std::move(fd), TRY(Tls::load(tls)), server.host);
  TRY(persist(wire, patience, [&] { return wire.shake_hands(); }));
  return wire;
}

Result<Response> fetch_over(Wire& wire, const Request& request, const os::Patience& patience,
                            const BodySink& sink) {
  std::string text = fmt::format("{} {} HTTP/1.1\r\nContent-Length: {}\r\n", request.method,
                                 request.target, request.body.size());
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos)
      return invalid("{} cannot hold a line break", name);
    text += fmt::format("{}: {}\r\n", name, value);
  }
  const Status sent = send_all(wire, text.append("\r\n").append(request.body), patience);
  // The other end may have said why it would take no more.
  Result<Response> response = read_response(wire, request.headers.contains("Upgrade") ? 1 : 32768,
                                            sent ? patience : os::Patience{0s}, sink);
  if (sent || response || response.error().message.starts_with("TLS")) return response;
  return Failure(sent.error());
}

}  // namespace drover::net
