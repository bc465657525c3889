#pragma once

#include <mutex>

#include "agent/drivers/docker/engine.h"
#include "agent/drivers/docker/registry.h"
#include "agent/drivers/task/start.h"

namespace drover::client::docker {

// Pulls images. All who want the same image, with the same credentials, wait for one pull, which
// ends when the last of them stops waiting. Safe to use from any thread.
class Pulls {
 public:
  Pulls(const Engine& engine, Duration longest_silence)
      : engine_(engine), longest_silence_(longest_silence) {}

  // Blocks until the pull ends, `limit` passes or the start is called off.
  Status pull(const ImageName& image, const std::string& credentials, Duration limit,
              const Progress& progress);

 private:
  class Pull;

  Result<std::shared_ptr<Pull>> join(const ImageName& image, const std::string& credentials);

  const Engine& engine_;
  Duration longest_silence_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::weak_ptr<Pull>> under_way_;
};

}  // namespace drover::client::docker
