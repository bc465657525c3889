#pragma once

#include "core/hooks/calls.h"

namespace drover::hooks {

// Something that has happened, for the log, the metrics and the cluster's events.
struct News {
  enum class Kind : std::uint8_t {
    kProgress,
    kTrouble,
    kReceived,
    kRejected,
    kProcessed,
    kFailed,
    kDrained,
    kDrainFailed,
    kForced,
    kDeregistered,
    kDeregistrationFailed,
    kRemoved,
    kRemovalFailed,
  };

  Kind kind;
  Notice about;
  std::string message;
  Duration age{};  // How long ago the termination began.
  BalancerTargets balancers{};

  [[nodiscard]] bool is_bad() const {
    using enum Kind;
    return kind == kTrouble || kind == kFailed || kind == kDrainFailed || kind == kForced ||
           kind == kDeregistrationFailed || kind == kRemovalFailed;
  }
};

}  // namespace drover::hooks
