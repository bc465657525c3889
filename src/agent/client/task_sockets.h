#pragma once

#include <map>
#include <memory>

#include "core/node/effects.h"
#include "io/net/http_server.h"
#include "io/os/files.h"

namespace drover::client {

// Makes the socket in a task's secrets folder, in the place of any earlier one. Any thread may call
// it.
Result<os::Fd> bind_task_socket(const os::Path& alloc_dir, const model::Task& task);

// Serves the HTTP API on the sockets of running tasks.
class TaskSockets {
 public:
  TaskSockets(net::Loop& loop, net::HttpHandler handler)
      : loop_(loop), handler_(std::move(handler)) {}

  // silence: a task whose socket cannot be made runs without one.
  void serve(node::RunId id, Result<os::Fd> socket);
  [[nodiscard]] bool serves(node::RunId id) const { return listeners_.contains(id); }
  void close(node::RunId id) { listeners_.erase(id); }

 private:
  net::Loop& loop_;
  net::HttpHandler handler_;
  std::shared_ptr<net::HttpService> service_ = std::make_shared<net::HttpService>(
      net::HttpService{.limit_of_connections = "a task's socket takes 100"});
  std::map<node::RunId, std::unique_ptr<net::Listener>> listeners_;
};

}  // namespace drover::client
