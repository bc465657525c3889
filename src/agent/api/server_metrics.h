#pragma once

#include "agent/api/call.h"
#include "base/metrics.h"

namespace drover::api {

// Adds the server's own counters and, on the leader, the metrics of the cluster.
void add_server_metrics(MetricSheet& sheet, const Call& call);

}  // namespace drover::api
