// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/variables/records.h"

namespace drover::cluster {

LAYOUT(VariableLock, FIELD(1, id), FIELD(2, ttl), FIELD(3, delay))
LAYOUT(SealedVariable, FIELD(1, serial), FIELD(2, stamps), FIELD(3, namespace_), FIELD(4, path),
       FIELD(5, items), FIELD(6, lock), FIELD(7, key))

}  // namespace drover::cluster
