#pragma once

#include "base/json.h"
#include "formats/drivers/docker.h"
#include "formats/plugin_config.h"
#include "io/os/flag.h"

namespace drover::client::docker {

struct ImageName {
  std::string repository;
  std::string tag;  // A tag or a digest.

  static Result<ImageName> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string registry() const;
};

// The value of X-Registry-Auth for the image; empty if there are no credentials. They come from the
// task's `auth` block, or else from the source that the plugin's `auth` block names. Blocks.
Result<std::string> credentials_for(const ImageName& image,
                                    const std::optional<formats::DockerAuth>& task_auth,
                                    const formats::DockerPlugin::Auth& plugin,
                                    const os::Flag& called_off);

}  // namespace drover::client::docker
