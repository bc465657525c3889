#pragma once

#include "agent/drivers/docker/engine.h"
#include "agent/drivers/task/start.h"

namespace drover::client::docker {

// Docker can give a container only the network of another container. So a container of the task's
// own image first runs drover-join, which enters the allocation's namespace. No program of the
// image runs in it. It ends, and the engine removes it, once `start.held` is closed.
// Returns its id, once it is in the namespace.
Result<std::string> start_joiner(const Engine& engine, const Start& start,
                                 const JsonObject& task_spec, const std::string& name);

}  // namespace drover::client::docker
