// The event stream.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(Event,
  (std::string, Topic),
  (std::string, Type),
  (std::string, Key),
  (std::string, Namespace),
  (Strings, FilterKeys),
  (std::uint64_t, Index),
  // The payload has one key, which is the topic.
  (Keyed<RawJson>, Payload));

}  // namespace drover::api::types
