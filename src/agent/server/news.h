#pragma once

#include "agent/server/events.h"

namespace drover::server {

// What of a server's changes belongs in its log.

void log_node_events(const std::vector<Event>& events);
void log_holds(const cluster::Changes& changes);

}  // namespace drover::server
