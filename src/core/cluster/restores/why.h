// The reason for all waits during a hold.
#pragma once
#include "core/cluster/restores/records.h"

namespace drover::cluster {

model::Reason awaits_confirmation(const Restoration& restoration);

}  // namespace drover::cluster
