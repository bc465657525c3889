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

  // Passes on up to 64 KiB; nothing at the end.
  void read(std::function<void(std::string_view)> then);
  // `then` is told whether the reader took it all.
  void write(std::string bytes, std::function<void(bool)> then);
  // Tells a socket's reader of the end, even while a copy of the descriptor is being read.
  void end_writing();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace drover::net
