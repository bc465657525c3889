#include "core/protocol/roster.h"

#include <algorithm>

namespace drover::protocol {

std::string Roster::next() {
  std::ranges::rotate(queue_, queue_.begin() + 1);
  return queue_.back();
}

void Roster::put_first(const std::string& address) {
  std::erase(queue_, address);
  queue_.insert(queue_.begin(), address);
}

void Roster::redirect(const Servers& servers) {
  for (const std::string& address : servers.followers) {
    if (std::ranges::count(queue_, address) == 0) queue_.push_back(address);
  }
  if (!servers.leader.empty()) put_first(servers.leader);
}

void Roster::learn(const Servers& servers) {
  std::erase_if(queue_, [&](const std::string& address) {
    return address == servers.leader || std::ranges::count(configured_, address) == 0;
  });
  queue_.push_back(servers.leader);
  for (const std::string& address : servers.followers) put_first(address);
}

}  // namespace drover::protocol
