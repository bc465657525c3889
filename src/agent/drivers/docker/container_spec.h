#pragma once

#include "agent/drivers/driver.h"
#include "agent/drivers/task/names.h"
#include "formats/drivers/docker.h"
#include "formats/plugin_config.h"

namespace drover::client::docker {

constexpr const char* kNodeLabel = "drover.node_id";
constexpr const char* kRunLabel = "drover.run";

// The body of /containers/create, without the image. Refuses what the operator has not allowed.
Result<JsonObject> container_spec(const Start& start, const formats::DockerConfig& config,
                                  Limits limits, const formats::DockerPlugin& plugin);

// container_network.cpp
// As in Nomad, a task's own `network_mode` wins over its group's network.
bool joins_group_network(const Start& start, const formats::DockerConfig& config);
// Adds its names and ports, and returns the files that are to be mounted for that.
Result<std::vector<NameFile>> add_network(const Start& start, const formats::DockerConfig& config,
                                          JsonObject& spec, JsonObject& host);

// container_mounts.cpp
// Adds the container's mounts to `host`.
Status add_mounts(const Start& start, const formats::DockerConfig& config,
                  const formats::DockerPlugin::Volumes& plugin,
                  const std::vector<NameFile>& name_files, JsonObject& host);

// container_devices.cpp
Status add_devices(const Start& start, const formats::DockerConfig& config,
                   const formats::DockerPlugin& plugin, JsonObject& host);
// Whether the character device gives access to a disk or to memory.
bool opens_disk_or_memory(unsigned major_number, unsigned minor_number, std::string_view name);

JsonObject object_of(const StringMap& texts);

JsonArray array_of(const Strings& texts);
// The engine takes an absent setting for its default.
JsonObject without_unset(const JsonObject& settings);

}  // namespace drover::client::docker
