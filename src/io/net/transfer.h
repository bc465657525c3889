#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "io/net/http.h"
#include "io/net/wire.h"

namespace drover::net {

// Takes a successful response's body as it arrives.
using BodySink = std::function<void(std::string_view)>;

// One request and its response, over a connection. All of Drover's HTTP clients use this class, and
// differ only in how they wait.
class Transfer {
 public:
  struct Options {
    // With a sink, only an unsuccessful response has a body.
    BodySink sink{};
    // If it is given, the response ends after so many bytes of its body.
    std::optional<std::size_t> longest_body{};
    // These headers are sent after the request's own, and a name may repeat.
    std::vector<std::pair<std::string, std::string>> more_headers{};
    // If it is given, the request's body is this many bytes of this file.
    int body_file = -1;
    std::int64_t body_size = 0;
  };

  // Fails if a header holds a line break.
  static Result<Transfer> of(const Request& request, Options options);
  Transfer(Transfer&&) noexcept;
  ~Transfer();

  // Does what it can without blocking. Returns the poll() event to await, or 0 at the end. After a
  // 101, nothing past the head has been read.
  Result<std::int16_t> advance(Wire& wire);

  [[nodiscard]] bool has_heard_anything() const;
  [[nodiscard]] bool has_status() const;
  // Whether the connection can be reused for another request.
  [[nodiscard]] bool leaves_it_open() const;
  // Returns the response, with header names in lower case. Requires: has_status().
  [[nodiscard]] Response take();

 private:
  struct Impl;
  explicit Transfer(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace drover::net
