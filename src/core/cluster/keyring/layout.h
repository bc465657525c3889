// How this feature's records are stored.
#pragma once

#include "base/layout.h"
#include "core/cluster/keyring/records.h"

namespace drover::cluster {

LAYOUT(RootKey, FIELD(1, serial), FIELD(2, stamps), FIELD(3, id), FIELD(4, sealing_key),
       FIELD(5, signing_key), FIELD(6, public_key), FIELD(7, publish_at), FIELD(8, reseals))

}  // namespace drover::cluster
