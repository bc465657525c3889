#pragma once

#include "base/time.h"

namespace drover::cloud {

// The steady clock starts at the wall clock's time. So what is stored means the same after a
// restart, and setting the clock delays no heartbeat.
Now now();

}  // namespace drover::cloud
