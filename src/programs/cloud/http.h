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
  // An empty string means no proxy. If unset, the environment's proxy is used.
  std::optional<std::string> proxy{};
};

// Blocks, and follows no redirect. Each thread keeps its connections open.
Result<net::Response> send(const HttpRequest& request);
// Raising it makes every send() fail within a second.
const os::Flag& aborted();
// Sleeps between retries. Returns false if aborted() was raised.
inline bool pause_for(Duration time) { return !aborted().is_raised_within(time); }

// The response's status and the start of its body, for an error message.
std::string summary_of(const net::Response& response);

}  // namespace drover::cloud
