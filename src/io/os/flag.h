#pragma once

#include "base/result.h"
#include "base/time.h"
#include "io/os/fd.h"

namespace drover::os {

// A one-way flag. Once a thread raises it, it stays raised, and other threads stop waiting.
class Flag {
 public:
  Flag();

  void raise() const;
  [[nodiscard]] bool is_raised() const { return is_raised_within({}); }
  [[nodiscard]] bool is_raised_within(Duration limit) const;
  [[nodiscard]] int fd() const { return fd_.get(); }  // Readable once it is raised.

 private:
  Fd fd_;
};

// The timeout and the cancellation flag for each wait of a blocking call.
struct Patience {
  std::optional<Duration> limit;
  const Flag* cancel = nullptr;

  // Waits until poll() reports one of `events` on `fd`.
  [[nodiscard]] Status await(int fd, std::int16_t events) const;
};

}  // namespace drover::os
