#pragma once

// The HTTP client, for threads that may block. On the loop, use io/net/http_client.h.

#include "io/net/dialing.h"
#include "io/net/http.h"
#include "io/net/transfer.h"
#include "io/net/wire.h"
#include "io/os/flag.h"

namespace drover::net {

// An http:// or https:// address.
Result<Url> parse_server(std::string_view address);
std::string authority_of(const Url& server);

// `tls` is read only for https://.
Result<Origin> origin_of(const Url& server, const Tls::Settings& tls);
Result<Wire> connect_to(const Url& server, const os::Patience& patience,
                        const Tls::Settings& tls = {});
Result<Wire> connect_to(const Origin& origin, const os::Patience& patience);

// The headers of the result have lower-case names. With a sink, only an unsuccessful response has a
// body. After a 101, nothing past the head has been read.
Result<Response> fetch_over(Wire& wire, const Request& request, const os::Patience& patience,
                            Transfer::Options options = {});

// The path and query of a whole URL, as they are written there.
std::string target_in(std::string_view address);

// Sends one request to a whole URL, and reads up to 1 MiB of the answer.
Result<Response> fetch(const std::string& address, Request request, const Tls::Settings& tls,
                       const os::Patience& patience);

}  // namespace drover::net
