#pragma once

#include "io/os/spawn.h"
#include "programs/cloud/http.h"

namespace drover::cloud::kubernetes {

// Where an API server is, and who we are to it.
struct Access {
  std::string server;
  Tls tls{};
  std::optional<std::string> proxy{};
  std::string token{};
  os::Path token_file{};
  std::optional<os::Program> plugin{};  // Prints an ExecCredential.
};

// Reads the access settings of the kubeconfig's current context.
Result<Access> read_kubeconfig(const os::Path& file);
bool is_in_a_pod();
Result<Access> access_of_this_pod();

}  // namespace drover::cloud::kubernetes
