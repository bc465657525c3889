#pragma once

#include <functional>
#include <map>
#include <vector>

#include "base/jwt.h"
#include "core/cluster/keyring/keys.h"
#include "io/net/loop.h"

namespace drover::server {

class Server;

// Makes root keys and signs identities, off the server's thread. Every method requires that the
// server leads. It may no longer do so when a callback runs.
class Signer {
 public:
  using Key = cluster::Ref<cluster::RootKey>;
  using OnKey = std::function<void(const Result<Key>&)>;

  Signer(net::Loop& loop, Server& server)
      : server_(server), worker_(loop, 2, net::Worker::AtEnd::kDropWaiting) {}

  // Gives the active key, at once if there is one. Keys are made and rotated only when they are
  // asked for, so a cluster that uses none pays nothing.
  void with_active_key(OnKey then);
  void rotate(const cluster::Rotation& rotation, OnKey then);
  Status sign(const cluster::RootKey& key, Json claims, std::function<void(std::string)> then);

 private:
  Server& server_;
  bool is_rotating_ = false;
  std::vector<OnKey> waiting_;
  std::optional<std::pair<Uuid, JwtKey>> opened_;  // The key that signed last.
  net::Worker worker_;
};

}  // namespace drover::server
