#pragma once

#include "io/net/http.h"
#include "io/net/socket.h"

namespace drover::net {

// Either end of a WebSocket that carries text. One read and one write may be under way at a time.
// Their callbacks never run once the connection has ended; `on_hangup` runs in their place.
// Destroying it cuts the connection, unless close() was called.
class WebSocket {
 public:
  static constexpr std::size_t kMaxMessageSize = 1U << 20U;

  WebSocket(Loop& loop, Socket socket, Callback on_hangup);
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;
  ~WebSocket();

  // Answers a request that has been read, and had these headers.
  void accept(const StringMap& headers, Callback then);
  // `then` gets the answer, whose status is 101 if it was accepted.
  void ask(const std::string& host, const std::string& target, const StringMap& headers,
           std::function<void(Response)> then);

  void read(std::function<void(std::string)> then);
  void write(std::string message, Callback then);
  void close();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace drover::net
