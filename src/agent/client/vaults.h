#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "core/node/credentials/calls.h"
#include "io/net/loop.h"
#include "io/os/files.h"
#include "model/credentials.h"

namespace drover::client {

// A node's connections to its Vaults. It decides nothing about credentials.
class Vaults {
 public:
  using Done = std::function<void(const node::Reply&)>;

  // Fails for an address or a certificate that cannot be used.
  static Status check(const model::VaultConfigs& configs);

  // Requires: check() has passed. `on_change` runs when attributes() has changed.
  Vaults(net::Loop& loop, const model::VaultConfigs& configs, os::Path attributes_file,
         net::Callback on_change);
  Vaults(const Vaults&) = delete;
  Vaults& operator=(const Vaults&) = delete;
  ~Vaults();

  // Calls `done` once, and never at once.
  void call(node::CallVault call, Done done);
  // Later connections read the certificates anew.
  void reload();

  // silence: these are kept on disk and never taken back, since a system job would be stopped on a
  // node that no longer met its constraints.
  [[nodiscard]] const StringMap& attributes() const { return attributes_; }

 private:
  class Line;

  void survey(const std::string& name);

  net::Loop& loop_;
  os::Path attributes_file_;
  net::Callback on_change_;
  StringMap attributes_;
  std::set<std::string> troubled_;  // The log has said that these do not answer.
  std::map<std::string, std::unique_ptr<Line>, std::less<>> lines_;
};

}  // namespace drover::client
