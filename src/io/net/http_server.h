#pragma once

#include <functional>
#include <memory>

#include "io/net/http.h"
#include "io/net/listener.h"

namespace drover::net {

constexpr std::size_t kMaxBodySize = 8U << 20U;
constexpr std::size_t kMaxHeaderSize = 60U << 10U;

// The way back to one request's sender. Use either reply(), or begin(), write()... and end().
// Dropping it unanswered closes the connection.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual void reply(Response response) = 0;

  // `then` runs once the bytes are sent, and never if the sender has gone. Wait for it before
  // writing more: that is what bounds a stream's memory.
  virtual void begin(const Response& head, Callback then) = 0;
  virtual void write(std::string_view bytes, Callback then) = 0;
  virtual void end() = 0;
  // After begin() with the status 101, the answer is a WebSocket: each write() is one message, and
  // this gives the sender's next.
  using OnMessage = std::function<void(std::string)>;
  virtual void read(const OnMessage&) {}

  // For a long wait: `callback` runs if the sender goes before the answer has ended.
  virtual void on_hangup(Callback callback) = 0;
};

using HttpHandler = std::function<void(Request, std::shared_ptr<Exchange>)>;

// An Exchange that passes the whole response to `then`, for a request that an agent makes for
// itself. The response must be short.
std::shared_ptr<Exchange> on_answer(std::function<void(Response)> then);

Response refusal(int status, std::string message);
// A refusal which says that the request had no effect, so that it may safely be sent again.
Response try_again(int status, std::string message);

// What the connections of one listener share.
struct HttpService {
  Duration header_limit = 10s;  // Counted from the header's first byte.
  Duration body_limit = 1min;
  Duration stall_limit = 1min;  // How long a client may read nothing of a response.
  // Returns the size limit of a request's body. It is called with the header only, when the body
  // may exceed kMaxBodySize.
  std::function<std::size_t(const Request&)> largest_body = [](const Request&) {
    return kMaxBodySize;
  };
  std::string_view limit_of_connections = "see limits.http_max_conns";
  std::size_t bytes_arriving = 0;  // The total size of the bodies that are still being received.
};

// Serves the requests of one connection, until it closes.
void serve_http(Loop& loop, Listener::Arrival arrival, std::shared_ptr<HttpService> service,
                HttpHandler handler);

}  // namespace drover::net
