#pragma once

#include "base/result.h"
#include "base/text.h"

namespace drover::net {

struct Url {
  std::string scheme;
  std::string host;  // An IPv6 address has no brackets.
  std::string port;
  std::string path;  // Decoded, as is the query.
  std::multimap<std::string, std::string, std::less<>> query;
  bool host_is_address = false;
};

struct Endpoint {
  std::string host;
  int port = 0;

  [[nodiscard]] std::string text() const;
};

// A whole URL, or a request's target.
Result<Url> parse_url(std::string_view text);
// As in "host", "10.0.0.1:4647" or "[::1]:4647".
Result<Endpoint> parse_endpoint(const std::string& text, int default_port);
// For one path segment or query value.
std::string percent_encode(std::string_view text);
// `name=value&...`, escaped. Empty values are left out.
std::string form_of(const StringMap& fields);

}  // namespace drover::net
