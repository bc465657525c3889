#pragma once

#include "base/result.h"
#include "base/time.h"
#include "io/os/fd.h"

namespace drover::os {

// One thread raises it, for good, and that ends the waits of others.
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

// How long a blocking call may wait for each next thing.
struct Patience {
  std::optional<Duration> limit;
  const Flag* cancel = nullptr;

  // For poll()'s events.
  [[nodiscard]] Status await(int fd, std::int16_t events) const;
};

}  // namespace drover::os
