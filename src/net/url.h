#pragma once

#include "base/result.h"
#include "base/text.h"

namespace drover::net {

struct Url {
  std::string scheme;
  std::string host;  // An IPv6 address has no brackets.
  std::string port;
  std::string path;  // Decoded, as is the query.
  StringMap query;
  bool host_is_address = false;
};

// A whole URL, or a request's target.
Result<Url> parse_url(std::string_view text);
// For one path segment or query value.
std::string percent_encode(std::string_view text);

}  // namespace drover::net
