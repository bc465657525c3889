#pragma once

// `sticky` and `migrate`: alloc/data and each task's local/ pass from one allocation to the next.

#include "agent/drivers/task/start.h"
#include "io/net/relay.h"

namespace drover::client {

Strings lasting_paths(const model::Group& group);

// Has a request answered by way of a server.
using AskServer = std::function<void(net::Request, std::shared_ptr<net::Exchange>)>;

struct Inheritance {
  const node::StartRun& order;
  const TaskFolder& folder;
  const Progress& progress;
  const os::Path& fetch_program;
  net::Loop& loop;
  const AskServer& ask_server;  // Called on the loop.
};

// Takes over the disk of the first donor that has one, unless another task of the allocation has
// seen to that. Blocks. A disk that cannot be had is told of, and is no error.
Status inherit_disk(const Inheritance& heir);

}  // namespace drover::client
