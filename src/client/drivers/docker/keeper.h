#pragma once

#include "client/drivers/docker/docker.h"
#include "net/loop.h"

namespace drover::client::docker {

// Watches whether the engine answers, and clears away containers and images that no task needs.
class Keeper {
 public:
  struct Node {
    Uuid id;
    std::function<bool(node::RunId)> owns;
    std::function<void()> on_change;  // Of the ailment or the attributes.
  };

  // Waits up to a second for the engine's first answer.
  Keeper(net::Loop& loop, Docker& docker, const os::Path& state_dir, Node node);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() { closing_.raise(); }

  [[nodiscard]] const std::string& ailment() const { return ailment_; }  // Empty if it answers.
  // silence: they outlast an outage and a restart, or a constraint on them would stop work.
  [[nodiscard]] StringMap attributes() const;
  void sweep_soon() { next_sweep_ = {}; }

 private:
  void look_again();
  void note(const Result<std::string>& version);
  void tidy(bool sweeps);
  void remove(const Strings& containers) const;

  Docker& docker_;
  os::Path version_file_;
  Node node_;
  std::string version_;
  std::string ailment_;
  Duration next_sweep_{};
  Duration next_collection_{};
  os::Flag closing_;
  net::Timer timer_;
  net::Errands errands_;
};

}  // namespace drover::client::docker
