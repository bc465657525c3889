#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/os/fd.h"

namespace drover::shim {

// One request to the Docker engine, with no body. It is in HTTP/1.0, so the answer is not chunked
// and ends with the connection: a shim has no room for an HTTP or a JSON library. Its path names no
// API version, since the engine may be upgraded under a shim.
class EngineCall {
 public:
  EngineCall() = default;
  EngineCall(const std::string& engine, const std::string& method_and_path);

  // Reads once, without blocking, and returns what that adds to the body.
  std::string_view read_some();
  // Like read_some(), but appends to body(). Returns true once the answer has ended.
  bool collect();

  [[nodiscard]] int fd() const { return socket_.get(); }
  [[nodiscard]] bool is_open() const { return static_cast<bool>(socket_); }
  [[nodiscard]] int status() const { return status_; }  // 0 until the engine has answered.
  [[nodiscard]] const std::string& body() const { return body_; }
  // The body from the value of `key` on. It takes the first such key after the key `within`.
  [[nodiscard]] std::string_view value_of(std::string_view key, std::string_view within = "") const;
  [[nodiscard]] std::optional<int> number_of(std::string_view key,
                                             std::string_view within = "") const;

 private:
  os::Fd socket_;
  int status_ = 0;
  std::string head_;
  std::string body_;
};

}  // namespace drover::shim
