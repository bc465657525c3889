#pragma once

#include "agent/server/events.h"

namespace drover::server {

// These write the changes that an operator should see to the server's log.

void log_node_events(const std::vector<Event>& events);
void log_holds(const cluster::Changes& changes);

}  // namespace drover::server
