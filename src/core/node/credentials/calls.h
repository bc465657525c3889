// What the node core asks of servers and of Vault.
#pragma once

#include <string>

#include "core/node/credentials/records.h"

namespace drover::node {

struct CallId {
  Holder holder;
  std::uint64_t number = 0;
};

struct AskIdentity {  // Answer with a server's Reply, whose body is the token.
  CallId id;
  std::string name;
};

struct CallVault {  // Answer with a Reply.
  CallId id;
  std::string vault;
  std::string vault_namespace;
  std::string method;
  std::string path;  // Below /v1/, with any query. It is not yet escaped.
  std::string token{};
  std::string body{};
  bool is_renewal = false;  // It makes nothing new, so it need not wait for the store.
};

struct Reply {
  int status = 0;    // HTTP's, or 0 if there was no answer.
  std::string body;  // With no answer, the reason.
};

}  // namespace drover::node
