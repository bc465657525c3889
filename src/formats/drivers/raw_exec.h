#pragma once

#include "base/describe.h"
#include "formats/drivers/process.h"
#include "formats/drivers/traits.h"

namespace drover::formats {

struct RawExecOptions {
  std::int64_t oom_score_adj = 0;
  Strings denied_envvars;
};
DESCRIBE(RawExecOptions, oom_score_adj, denied_envvars)

struct RawExecConfig : ProcessConfig, RawExecOptions {
  static RawExecConfig read(const Json& shaped);
};

DriverTraits raw_exec_traits();

}  // namespace drover::formats
