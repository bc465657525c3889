#pragma once

#include "agent/api/call.h"
#include "base/metrics.h"

namespace drover::api {

// What a server has counted and, if it leads, how the cluster stands.
void add_server_metrics(MetricSheet& sheet, const Call& call);

}  // namespace drover::api
