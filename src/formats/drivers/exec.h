#pragma once

#include "base/describe.h"
#include "formats/drivers/process.h"
#include "formats/drivers/traits.h"

namespace drover::formats {

struct ExecOptions {
  std::string pid_mode;
  std::string ipc_mode;
  Strings cap_add;
  Strings cap_drop;
};
DESCRIBE(ExecOptions, pid_mode, ipc_mode, cap_add, cap_drop)

struct ExecConfig : ProcessConfig, ExecOptions {
  static ExecConfig read(const Json& shaped);
};

DriverTraits exec_traits();

}  // namespace drover::formats
