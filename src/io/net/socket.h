#pragma once

#include "io/net/loop.h"
#include "io/net/wire.h"

namespace drover::net {

// A Wire on the loop. One read and one write may be under way at a time. No method calls back at
// once, and nothing is called back once it is gone. It holds no buffer while it waits.
class Socket {
 public:
  using Done = std::function<void(const Status&)>;
  // Gets no bytes at the end of the stream.
  using OnBytes = std::function<void(const Result<std::string_view>&)>;

  // `ticket` is kept until the connection is closed.
  Socket(Loop& loop, Wire wire, std::shared_ptr<void> ticket = nullptr);
  Socket(Socket&&) = default;
  ~Socket();

  [[nodiscard]] const Wire& wire() const;
  void shake_hands(Done then);
  // Takes the place of a read that is waiting.
  void read(OnBytes then, std::size_t most = std::numeric_limits<std::size_t>::max());
  void cancel_read();
  void write(std::string bytes, Done then);
  // A write fails if the other end takes nothing for this long.
  void limit_stalls(Duration limit);
  void end_writing();
  // Closes the connection, and fails any pending read or write.
  void close();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace drover::net
