#pragma once

#include <string>

#include "io/net/url.h"

namespace drover::net {

struct Request {
  std::string method;
  std::string target;  // As it was sent.
  Url url{};
  StringMap headers{};  // By lower-case name.
  std::string body{};
};

struct Response {
  int status = 200;
  StringMap headers;
  std::string body;
};

}  // namespace drover::net
