// One row of the handler's /status.
#pragma once

#include "agent/api/types/reasons.h"

namespace drover::cloud {

JSON_TYPE(HookStatus,
  (std::string, InstanceID),
  (std::string, Kind),
  (std::string, Group),
  (std::string, Hook),
  (std::string, Node),
  (std::string, Step),
  (std::int64_t, Attempt),
  (bool, Heartbeating),
  (std::string, Result),
  (std::optional<Instant>, Deadline),
  (std::optional<Duration>, TimeLeft),
  (std::optional<api::types::Reason>, Reason));

}  // namespace drover::cloud
