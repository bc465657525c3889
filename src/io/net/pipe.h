#pragma once

#include "io/net/loop.h"

namespace drover::net {

// Owns a pipe's, a terminal's or a socket's descriptor, and reads or writes it on the loop. No
// callback runs after it is gone.
class Pipe {
 public:
  Pipe(Loop& loop, os::Fd fd);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  // Passes up to 64 KiB to `then`, or an empty view at the end of the stream.
  void read(std::function<void(std::string_view)> then);
  // `then` is told whether the reader took it all.
  void write(std::string bytes, std::function<void(bool)> then);
  // Signals end of file to a socket's peer, even while a copy of the descriptor is still open for
  // reading.
  void end_writing();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace drover::net
