#pragma once

#include "core/protocol/messages.h"

namespace drover::protocol {

// The order in which a node tries the servers: those of its configuration, and those that it has
// been told of. The empty address stands for one in its own process.
class Roster {
 public:
  explicit Roster(Strings configured) : configured_(configured), queue_(std::move(configured)) {}

  [[nodiscard]] std::ptrdiff_t size() const { return std::ssize(queue_); }
  std::string next();
  // From a server that does not lead.
  void redirect(const Servers& servers);
  // From the leader. It goes last, since it will have failed by the time that another is needed.
  void learn(const Servers& servers);

 private:
  void put_first(const std::string& address);

  Strings configured_;
  Strings queue_;
};

}  // namespace drover::protocol
