#pragma once

#include "base/time.h"
#include "io/net/http.h"
#include "io/os/flag.h"

namespace drover::cloud {

constexpr std::size_t kMaxReplySize = 64U << 20U;

struct Tls {
  std::string authorities{};  // These three are PEM. With none, the machine's own are trusted.
  std::string certificate{};
  std::string key{};
  std::string server_name{};  // By default, the URL's host.
  bool trusts_anyone = false;
};

// For AWS's Signature Version 4.
struct Signing {
  std::string region;
  std::string service;
  std::string key_id;
  std::string secret;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  StringMap headers{};
  std::string body{};
  Duration timeout = 10s;
  Tls tls{};
  std::optional<Signing> signing{};
  std::optional<std::string> proxy{};  // Empty text for none. By default, the environment's.
};

// Blocks, and follows no redirect. Each thread keeps its connections open.
Result<net::Response> send(const HttpRequest& request);
// Raising it makes every send() fail within a second.
const os::Flag& aborted();
// Between tries. False if it was cut short.
inline bool pause_for(Duration time) { return !aborted().is_raised_within(time); }

// For a message: its status, and the start of its body.
std::string summary_of(const net::Response& response);

}  // namespace drover::cloud
