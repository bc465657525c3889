#pragma once

#include <vector>

#include "io/os/directory.h"

namespace drover::client {

// A user that a task runs as.
struct Account {
  std::string name;
  std::string home;
  os::Owner owner;
  std::vector<gid_t> groups;
};

// By name or number. Empty if it is the agent's own user, or if `user` is empty.
Result<std::optional<Account>> account_to_switch_to(const std::string& user);
// The number itself if no user has it.
std::string name_of_user(uid_t user);

}  // namespace drover::client
