// How the messages of the node protocol are sent.
#pragma once

#include "base/layout.h"
#include "core/protocol/messages.h"
#include "model/layouts/orders.h"

namespace drover::protocol {

LAYOUT(Hello, FIELD(1, version), FIELD(2, node), FIELD(3, secret), FIELD(4, instance),
       FIELD(5, cluster), FIELD(6, reports), FIELD(7, join_token), FIELD(8, orders_version),
       FIELD(9, takes_pieces), FIELD(10, has_more_pieces), FIELD(11, termination))
LAYOUT(FollowerHello, FIELD(1, version), FIELD(2, pass))
LAYOUT(Reports, FIELD(1, reports), FIELD(2, has_more_pieces))
LAYOUT(NodeChanged, FIELD(1, node), FIELD(2, termination))
LAYOUT(Servers, FIELD(1, leader), FIELD(2, followers))
LAYOUT(Refusal, FIELD(1, reason), FIELD(2, servers))
LAYOUT(Heartbeat)
LAYOUT(NextPiece)
LAYOUT(Relayed, FIELD(1, bytes))

VARIANT_LAYOUT(NodeMessage, Hello, Reports, NodeChanged, Heartbeat, Relayed, FollowerHello,
               NextPiece)
VARIANT_LAYOUT(ServerMessage, model::Welcome, Refusal, model::Orders, Heartbeat, Relayed, Servers,
               NextPiece)

}  // namespace drover::protocol
