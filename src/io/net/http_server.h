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

// Takes the answer to a request that an agent makes for itself. The answer must be short.
std::shared_ptr<Exchange> on_answer(std::function<void(Response)> then);

Response refusal(int status, std::string message);
// For a request on which nothing has been done, so that it may safely be sent again.
Response try_again(int status, std::string message);

// What the connections of one listener share.
struct HttpService {
  Duration header_limit = 10s;  // From its first byte.
  Duration body_limit = 1min;
  Duration stall_limit = 1min;  // For a reader that takes nothing.
  // Given a request without its body, which is larger than kMaxBodySize or may be.
  std::function<std::size_t(const Request&)> largest_body = [](const Request&) {
    return kMaxBodySize;
  };
  std::size_t bytes_arriving = 0;  // In bodies that are not yet whole.
};

// Serves the requests of one connection, until it closes.
void serve_http(Loop& loop, Listener::Arrival arrival, std::shared_ptr<HttpService> service,
                HttpHandler handler);

}  // namespace drover::net
