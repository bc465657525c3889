#pragma once

#include "agent/client/templates.h"
#include "agent/contracts/fetch.h"
#include "agent/network/networks.h"
#include "io/net/http_server.h"
#include "io/net/loop.h"

namespace drover::client {

// Sends a request to a server, which answers it or forwards it.
using AskServer = std::function<void(net::Request, std::shared_ptr<net::Exchange>)>;

// What all of a node's tasks have in common.
struct NodeContext {
  os::Path alloc_root;
  os::Path fetch_program;
  fetch::Rules artifact_rules;
  Strings denied_users;  // The users that tasks of `checked_drivers` may not run as.
  Strings checked_drivers;
  Strings denied_functions{};  // Of templates. Each may have a wildcard.
  bool may_mount = false;
  net::Loop* loop = nullptr;
  AskServer ask_server{};
  const AnswerFeed* answers = nullptr;
  network::Networks* networks = nullptr;
  // May be called from any thread.
  std::function<void(Uuid alloc, node::Rendered)> tell_rendered{};
  std::function<os::Path(node::RunId)> pins_of{};
  std::function<void(node::RunId, Result<os::Fd>)> serve_task{};
};

}  // namespace drover::client
