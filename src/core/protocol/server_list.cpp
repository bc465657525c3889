#include "core/protocol/server_list.h"

#include <algorithm>

namespace drover::protocol {

std::string ServerList::next() {
  std::ranges::rotate(queue_, queue_.begin() + 1);
  return queue_.back();
}

void ServerList::put_first(const std::string& address) {
  std::erase(queue_, address);
  queue_.insert(queue_.begin(), address);
}

void ServerList::redirect(const Servers& servers) {
  for (const std::string& address : servers.followers) {
    if (std::ranges::count(queue_, address) == 0) queue_.push_back(address);
  }
  if (!servers.leader.empty()) put_first(servers.leader);
}

void ServerList::learn(const Servers& servers) {
  std::erase_if(queue_, [&](const std::string& address) {
    return address == servers.leader || std::ranges::count(configured_, address) == 0;
  });
  queue_.push_back(servers.leader);
  for (const std::string& address : servers.followers) put_first(address);
}

}  // namespace drover::protocol
