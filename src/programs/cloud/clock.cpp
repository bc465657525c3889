#include "programs/cloud/clock.h"

#include "io/os/system.h"

namespace drover::cloud {

Now now() {
  static const Instant kBoot = os::wall_time() - os::time_since_boot();
  return {kBoot + os::time_since_boot(), os::wall_time()};
}

}  // namespace drover::cloud
