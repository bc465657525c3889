#include "agent/drivers/task/account.h"

#include <grp.h>
#include <pwd.h>

#include <cerrno>

namespace drover::client {

Result<std::optional<Account>> account_to_switch_to(const std::string& user) {
  if (user.empty()) return std::nullopt;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> buffer(65536);
  const std::optional<uid_t> number = parse_integer<uid_t>(user);
  errno = number ? getpwuid_r(*number, &entry, buffer.data(), buffer.size(), &found)
                 : getpwnam_r(user.c_str(), &entry, buffer.data(), buffer.size(), &found);
  if (errno != 0) return os::system_error("cannot look up the user " + quote(user));
  if (found == nullptr) return invalid("unknown user {}", quote(user));
  if (entry.pw_uid == geteuid() && geteuid() != 0) return std::nullopt;
  if (geteuid() != 0)
    return invalid("only an agent that runs as root can run a task as {}", quote(user));

  Account account{entry.pw_name, entry.pw_dir, {entry.pw_uid, entry.pw_gid}, {}};
  int count = 0;
  while (getgrouplist(entry.pw_name, entry.pw_gid, account.groups.data(), &count) < 0)
    account.groups.resize(count);
  account.groups.resize(count);
  return account;
}

std::string name_of_user(uid_t user) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> buffer(65536);
  getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? std::to_string(user) : entry.pw_name;
}

}  // namespace drover::client
