#pragma once

#include "programs/cloud/aws/account.h"

namespace drover::cloud::aws {

struct Enrolment {
  std::string queue;
  std::string role;
  std::string hook;
  Strings groups;
  Duration heartbeat_timeout{};
  bool overwrites = false;
  bool is_dry_run = false;
};

// Makes what is missing, and calls `say` with a line for each part.
Status enroll(Account& account, const Enrolment& wanted,
              const std::function<void(std::string)>& say);

}  // namespace drover::cloud::aws
