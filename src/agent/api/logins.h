#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/time.h"
#include "base/uuid.h"

namespace drover::api {

// What the leader remembers of those who are signing in. None of it is stored, since it holds
// secrets and lasts only minutes.
struct Logins {
  struct OneTime {
    Uuid accessor;
    std::string secret;
    Instant expires_at;
  };

  std::map<std::string, OneTime> one_time_tokens;           // By the digest of the one-time secret.
  std::map<std::string, Instant> used_visits;               // Until when each could be replayed.
  std::shared_ptr<void> ticket = std::make_shared<bool>();  // Each login under way has a copy.
};

}  // namespace drover::api
