// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/access/records.h"
#include "model/layouts/orders.h"

namespace drover::cluster {

LAYOUT(Policy, FIELD(1, serial), FIELD(2, stamps), FIELD(3, name), FIELD(4, description),
       FIELD(5, text), FIELD(6, rules), FIELD(7, workload))
LAYOUT(AclRole, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, name),
       FIELD(5, description), FIELD(6, policies))
LAYOUT(Pins, FIELD(1, name), FIELD(2, node_pool), FIELD(3, token))
ENUM_LAYOUT(TokenType, kClient, kManagement, kJoin)
LAYOUT(Token, FIELD(1, serial), FIELD(2, stamps), FIELD(3, accessor), FIELD(4, secret_digest),
       FIELD(5, name), FIELD(6, type), FIELD(7, policies), FIELD(8, is_global),
       FIELD(9, expires_at), FIELD(10, pins), FIELD(11, roles))

}  // namespace drover::cluster
