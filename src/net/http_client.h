#pragma once

#include <functional>

#include "net/http.h"
#include "os/flag.h"

namespace drover::net {

// Takes a successful response's body as it arrives.
using BodySink = std::function<void(std::string_view)>;

// One blocking request on a connection of its own. The headers of the result have lower-case
// names. With a sink, only an unsuccessful response has a body.
Result<Response> fetch(const Url& server, std::string_view method, const std::string& target,
                       const StringMap& headers, std::string_view body, const BodySink& sink = {});

// The same, on a socket that is connected. After a 101, nothing past the head has been read.
Result<Response> fetch_over(int socket, const Request& request, const os::Patience& patience,
                            const BodySink& sink = {});

// With no `limit`, it waits as long as the kernel does.
Result<os::Fd> connect_to(const Url& server, std::chrono::seconds limit = {});
std::string authority_of(const Url& server);

}  // namespace drover::net
