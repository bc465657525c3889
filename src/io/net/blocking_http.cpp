#include "io/net/blocking_http.h"

#include "base/text.h"
#include "io/net/dialing.h"

namespace drover::net {
namespace {

Endpoint endpoint_of(const Url& server) {
  return {server.host,
          parse_integer<int>(server.port).value_or(server.scheme == "https" ? 443 : 80)};
}

}  // namespace

Result<Url> parse_server(std::string_view address) {
  Result<Url> url = parse_url(address);
  if (url && (url->port.empty() || parse_integer<std::uint16_t>(url->port)) &&
      (url->scheme == "http" || url->scheme == "https") && !url->host.empty())
    return url;
  return invalid("the address {} must begin with http:// or https://, and a host", quote(address));
}

std::string authority_of(const Url& server) { return endpoint_of(server).text(); }

Result<Origin> origin_of(const Url& server, const Tls::Settings& tls) {
  Origin origin{endpoint_of(server)};
  if (server.scheme == "https") origin.tls = TRY(Tls::load(tls));
  return origin;
}

Result<Wire> connect_to(const Url& server, const os::Patience& patience, const Tls::Settings& tls) {
  return connect_to(TRY(origin_of(server, tls)), patience);
}

Result<Wire> connect_to(const Origin& origin, const os::Patience& patience) {
  Dialing dialing(origin, TRY(addresses_of(origin)));
  while (const std::int16_t event = TRY(dialing.advance())) {
    if (const Status waited = patience.await(dialing.fd(), event); !waited && !dialing.skip())
      return Failure(waited.error());
  }
  return dialing.take();
}

Result<Response> fetch_over(Wire& wire, const Request& request, const os::Patience& patience,
                            Transfer::Options options) {
  Transfer transfer = TRY(Transfer::of(request, std::move(options)));
  while (const std::int16_t event = TRY(transfer.advance(wire)))
    TRY(patience.await(wire.fd(), event));
  return transfer.take();
}

std::string target_in(std::string_view address) {
  const std::size_t start = address.find_first_of("/?", address.find("//") + 2);
  const std::string_view rest = address.substr(std::min(start, address.size()));
  return (rest.starts_with('/') ? "" : "/") + std::string(rest.substr(0, rest.find('#')));
}

Result<Response> fetch(const std::string& address, Request request, const Tls::Settings& tls,
                       const os::Patience& patience) {
  constexpr std::size_t kLongest = 1U << 20U;
  const Url server = TRY(parse_server(address));
  Wire wire = TRY(connect_to(server, patience, tls));
  const std::string authority = authority_of(server);
  request.target = target_in(address);
  request.headers["Host"] =
      server.port.empty() ? authority.substr(0, authority.rfind(':')) : authority;
  return fetch_over(wire, request, patience, {.longest_body = kLongest});
}

}  // namespace drover::net
