// The messages on the WebSocket of `alloc exec`. Their data is in base64.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(ExecData,
  (Omittable<std::string>, data),
  (Omittable<bool>, close));

JSON_TYPE(TerminalSize,
  (int, height),
  (int, width));

JSON_TYPE(ExecInput,
  (Omittable<ExecData>, stdin_),
  (Omittable<TerminalSize>, tty_size));

JSON_TYPE(ExecResult,
  (int, exit_code));

// One with nothing in it is a heartbeat.
JSON_TYPE(ExecOutput,
  (Omittable<ExecData>, stdout_),
  (Omittable<ExecData>, stderr_),
  (Omittable<bool>, exited),
  (Omittable<ExecResult>, result));

}  // namespace drover::api::types
