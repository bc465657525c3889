#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"

namespace drover::model {

// A notice that a node's machine is about to terminate.
struct TerminationNotice {
  enum class Kind : std::uint8_t {
    kAdvice,    // The machine may terminate soon, and its work should move if it can.
    kDeadline,  // The machine terminates when `time_left` is over.
    kShutdown,  // The machine is shutting down, and waits for its tasks.
  };

  std::string id;  // A later notice with the same id can only bring the end closer.
  Kind kind = Kind::kAdvice;
  std::string cause;     // A sentence that says why.
  Duration time_left{};  // Not an instant, since clocks differ.
};

// A smaller change in a repeated notice's deadline is put down to delivery delay.
constexpr Duration kLeastChangeOfNotice = 15s;

}  // namespace drover::model
