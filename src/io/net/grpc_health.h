#pragma once

#include <string>

#include "io/net/dialing.h"
#include "io/os/flag.h"

namespace drover::net {

// Asks gRPC's standard health service about `service`, or about the whole server if that is empty.
// It blocks, for `limit` in all. An error says why the answer is not SERVING.
Status ask_grpc_health(const Origin& origin, const std::string& service, Duration limit,
                       const os::Flag& called_off);

}  // namespace drover::net
