#pragma once

#include "agent/contracts/fetch.h"
#include "io/os/directory.h"
#include "io/os/flag.h"

namespace drover::client {

// One drover-fetch process. It ends when this is destroyed, or when the agent dies.
class Fetcher {
 public:
  // `stream` is the archive of a pack or an unpack.
  static Result<Fetcher> start(const os::Path& program, const fetch::Request& request, int folder,
                               int stream = -1);

  // Blocks until the process answers or `called_off` is raised.
  [[nodiscard]] Status finish(const os::Flag* called_off) const {
    return results(called_off).map([](const Strings&) {});
  }
  // Likewise, with what a kDiscover has found.
  [[nodiscard]] Result<Strings> results(const os::Flag* called_off) const;

 private:
  explicit Fetcher(os::Fd line) : line_(std::move(line)) {}

  os::Fd line_;
};

}  // namespace drover::client
