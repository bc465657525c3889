// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/variables/records.h"

namespace drover::cluster {

LAYOUT(SealedVariable, FIELD(1, serial), FIELD(2, stamps), FIELD(3, namespace_), FIELD(4, path),
       FIELD(5, items))

}  // namespace drover::cluster
