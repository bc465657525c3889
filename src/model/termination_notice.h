#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"

namespace drover::model {

// Word that a node's machine is about to end.
struct TerminationNotice {
  enum class Kind : std::uint8_t {
    kAdvice,    // It may end soon, and its work should move if it can.
    kDeadline,  // It ends when `time_left` is over.
    kShutdown,  // It is shutting down, and waits for its tasks.
  };

  std::string id;  // Under one id, the end can only come closer.
  Kind kind = Kind::kAdvice;
  std::string cause;     // A sentence.
  Duration time_left{};  // Not an instant, since clocks differ.
};

// Less than this is only the delay in hearing of it again.
constexpr Duration kLeastChangeOfNotice = 15s;

}  // namespace drover::model
