#pragma once

#include "io/net/http.h"
#include "io/net/loop.h"

namespace drover::net {

constexpr std::size_t kMaxProbeOutput = 4096;

// One try at a server, on a connection of its own.
struct Probe {
  Endpoint peer;
  Duration timeout{};     // For all of it.
  std::string request{};  // HTTP, as it is sent. With none, it is enough to connect.
  bool uses_tls = false;
  std::string tls_name{};  // The peer's host, if empty.
  bool trusts_any_certificate = false;
};

// Calls `done` once, on the loop. The response has no headers, and only the start of its body.
void send_probe(Loop& loop, std::shared_ptr<const Probe> probe,
                std::function<void(Result<Response>)> done);

}  // namespace drover::net
