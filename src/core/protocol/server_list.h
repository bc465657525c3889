#pragma once

#include "core/protocol/messages.h"

namespace drover::protocol {

// The order in which a node tries the servers: those of its configuration, and those that it has
// been told of. The empty address stands for one in its own process.
class ServerList {
 public:
  explicit ServerList(Strings configured)
      : configured_(configured), queue_(std::move(configured)) {}

  [[nodiscard]] std::ptrdiff_t size() const { return std::ssize(queue_); }
  std::string next();
  // Takes the addresses given by a server that is not the leader.
  void redirect(const Servers& servers);
  // Takes the addresses given by the leader. The leader goes last, since it will have failed by the
  // time that another server is needed.
  void learn(const Servers& servers);

 private:
  void put_first(const std::string& address);

  Strings configured_;
  Strings queue_;
};

}  // namespace drover::protocol
