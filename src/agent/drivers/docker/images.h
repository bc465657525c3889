#pragma once

#include <set>

#include "agent/drivers/docker/pulls.h"

namespace drover::client::docker {

// Provides tasks' images, and removes those that this node pulled once they have lain unused. Calls
// block, and any thread may make them.
class Images {
 public:
  struct Image {
    std::string id;
    std::string name;
    std::string stop_signal;
  };

  // `ledger` is the file that lists what was pulled.
  Images(const Engine& engine, const formats::DockerPlugin& plugin, os::Path ledger);

  Result<Image> provide(const formats::DockerImage& config, const Start& start);
  [[nodiscard]] bool has_pulled_any() const;
  void collect(const std::set<std::string>& ids_in_use, const os::Patience& patience);

 private:
  using Key = std::pair<std::string, std::string>;  // An id, and the name that it was pulled by.

  [[nodiscard]] Result<Json> inspect(const std::string& name, const os::Patience& patience) const;
  Status pull(const ImageName& name, const formats::DockerImage& config, const Progress& progress);
  [[nodiscard]] Status load(const std::string& file, const Start& start) const;
  void note_use(const Key& key, bool was_pulled);
  [[nodiscard]] Status remove(const Key& key, const os::Patience& patience) const;
  void save() const;

  const Engine& engine_;
  const formats::DockerPlugin& plugin_;
  os::Path ledger_;
  Pulls pulls_;
  mutable std::mutex mutex_;
  std::map<Key, std::optional<Duration>> unused_since_;
};

}  // namespace drover::client::docker
