// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/access/records.h"

namespace drover::cluster {

LAYOUT(Policy, FIELD(1, serial), FIELD(2, stamps), FIELD(3, name), FIELD(4, description),
       FIELD(5, text), FIELD(6, rules))
LAYOUT(Pins, FIELD(1, name), FIELD(2, node_pool), FIELD(3, token))
ENUM_LAYOUT(TokenType, kClient, kManagement, kJoin)
LAYOUT(Token, FIELD(1, serial), FIELD(2, stamps), FIELD(3, accessor), FIELD(4, secret_digest),
       FIELD(5, name), FIELD(6, type), FIELD(7, policies), FIELD(8, is_global),
       FIELD(9, expires_at), FIELD(10, pins))

}  // namespace drover::cluster
