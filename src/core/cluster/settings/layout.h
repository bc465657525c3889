// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/settings/records.h"

namespace drover::cluster {

ENUM_LAYOUT(ScopeKind, kNamespace, kNodePool)
LAYOUT(Scope, FIELD(1, serial), FIELD(2, stamps), FIELD(3, kind), FIELD(4, name),
       FIELD(5, description), FIELD(6, meta))
LAYOUT(Settings, FIELD(1, serial), FIELD(2, stamps), FIELD(3, scheduler))

}  // namespace drover::cluster
