#pragma once

#include "agent/drivers/driver.h"
#include "formats/drivers/docker.h"
#include "formats/plugin_config.h"

namespace drover::client::docker {

constexpr const char* kNodeLabel = "drover.node_id";
constexpr const char* kRunLabel = "drover.run";

// The body of /containers/create, without the image. Refuses what the operator has not allowed.
Result<JsonObject> container_spec(const Start& start, const formats::DockerConfig& config,
                                  Limits limits, const formats::DockerPlugin& plugin);

// container_mounts.cpp
// Adds the container's mounts to `host`.
Status add_mounts(const Start& start, const formats::DockerConfig& config,
                  const formats::DockerPlugin::Volumes& plugin, JsonObject& host);

// container_devices.cpp
Status add_devices(const Start& start, const formats::DockerConfig& config,
                   const formats::DockerPlugin& plugin, JsonObject& host);
// Whether the character device gives access to a disk or to memory.
bool opens_disk_or_memory(unsigned major_number, unsigned minor_number, std::string_view name);

JsonObject object_of(const StringMap& texts);

}  // namespace drover::client::docker
