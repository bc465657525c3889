// The reasons why a job, a node or another object is waiting.
#pragma once

#include "base/json_type.h"
#include "model/reason.h"

namespace drover::api::types {

using Kind = OneOf<"job|jobset|allocation|evaluation|deployment|node|zone">;

// Since and Until are 0 if the reason has no such time.
JSON_TYPE(Reason,
  (std::string, Code),
  (std::string, Message),
  (Instant, Since),
  (Instant, Until),
  (std::string, Remedy));

JSON_TYPE(Why,
  (types::Kind, Kind),
  (std::string, ID),
  (std::string, State),
  (std::vector<Reason>, Reasons));

// Requires: the reason's times are on the wall clock.
inline Reason reason_view(const model::Reason& reason) {
  return {std::string(name_of(reason.code)), reason.message, reason.since.value_or(Instant{}),
          reason.until.value_or(Instant{}), reason.remedy};
}

}  // namespace drover::api::types
