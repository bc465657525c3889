#pragma once

#include "formats/manifest/pod_text.h"
#include "model/job.h"

namespace drover::formats {

struct Identity {
  std::optional<int> user;
  std::optional<int> group;
  bool must_not_be_root = false;
};

// What a pod's containers share.
struct PodContext {
  PodMetadata metadata;
  model::Task model;  // Each container's task begins as a copy.
  JsonObject config;  // Each task's driver configuration begins as a copy of this.
  Identity identity;
  bool has_host_names = false;
  bool claims_volumes = false;
  std::string host_name = "${jobset.hostname}";
  std::string more_hosts{};  // Lines for /etc/hosts, as a template.
  // The size of each memory-backed volume, or 0 if it has no limit.
  std::map<std::string, std::int64_t, std::less<>> memory_volumes;
  std::map<std::string, int> mounts_of;  // By volume.
};

// Adds a task to the group, with what that needs of the group: ports and disk.
void read_container(Fields& container, bool is_init, PodContext& pod, model::Group& group);
// What a pod's `securityContext` has in common with a container's.
void read_identity(Fields& context, std::string_view driver, Identity& identity);
// The `name` of a container or a volume.
std::string read_part_name(Fields& part);
// Reads a Kubernetes quantity in its base unit: cores or bytes.
std::optional<double> read_quantity(Fields& owner, std::string_view key);

// probes.cpp
void read_probes(Fields& container, const std::map<std::string, int>& ports, PodText& text,
                 const std::string& service, model::Task& task);

// pod_network.cpp
// Requires: the pod's driver has been read.
void read_pod_network(Fields& spec, PodContext& pod, model::Group& group);
// Reads one of a container's `ports` into the group, and returns its name and number.
std::pair<std::string, int> read_container_port(Fields& port, model::Group& group);

}  // namespace drover::formats
