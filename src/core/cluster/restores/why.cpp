#include "core/cluster/restores/why.h"

namespace drover::cluster {

model::Reason awaits_confirmation(const Restoration& restoration) {
  return {Code::kRestored,
          "The cluster's state was restored, and nothing starts or stops while that may undo newer "
          "changes. See: drover operator snapshot status",
          restoration.stamps.create_time,
          {},
          "drover operator snapshot confirm"};
}

}  // namespace drover::cluster
