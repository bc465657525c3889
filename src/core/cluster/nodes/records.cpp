#include "core/cluster/nodes/records.h"

#include "base/check.h"

namespace drover::cluster {

std::string_view name_of(ZoneState state) {
  switch (state) {
    case ZoneState::kNormal: return "Normal";
    case ZoneState::kPartialDisruption: return "PartialDisruption";
    case ZoneState::kFullDisruption: return "FullDisruption";
  }
  UNREACHABLE();
}

std::string_view name_of(DrainStatus status) {
  switch (status) {
    case DrainStatus::kDraining: return "draining";
    case DrainStatus::kComplete: return "complete";
    case DrainStatus::kCanceled: return "canceled";
  }
  UNREACHABLE();
}

}  // namespace drover::cluster
