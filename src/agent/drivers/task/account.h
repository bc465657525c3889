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

// Looks `user` up by name or uid. Returns nothing if `user` is empty or is the agent's own user.
Result<std::optional<Account>> account_to_switch_to(const std::string& user);
// The user's name, or the uid as text if no user has it.
std::string name_of_user(uid_t user);

}  // namespace drover::client
