#pragma once

// The files that a job asks for: artifacts, volumes and its ephemeral disk.

#include "base/describe.h"
#include "base/result.h"
#include "base/text.h"

namespace drover::model {

struct Artifact {
  std::string getter_source;
  std::string relative_dest;
  std::string getter_mode;  // "any", "file" or "dir".
  bool getter_insecure = false;
  bool chown = false;
  StringMap getter_options;
  StringMap getter_headers;
  bool operator==(const Artifact&) const = default;
};
DESCRIBE(Artifact, getter_source, relative_dest, getter_mode, getter_insecure, chown,
         getter_options, getter_headers)

// The types that only a pod's volumes have. A host path is its `source`.
constexpr std::string_view kEmptyDir = "empty-dir";
constexpr std::string_view kHostPath = "host-path";

struct Volume {
  std::string name;
  std::string type;
  std::string source;
  bool read_only = false;
  std::string access_mode;
  std::string attachment_mode;
  std::string path_type{};  // Of a host path, as Kubernetes names it.
  // For a host path, the host volumes that the submitter may use, sorted. Unset allows all.
  std::optional<Strings> permitted_volumes{};

  [[nodiscard]] bool may_create() const {
    return path_type.empty() || path_type == "DirectoryOrCreate";
  }
  [[nodiscard]] bool is_for_reading() const {
    return read_only || access_mode == "single-node-reader-only";
  }
  bool operator==(const Volume&) const = default;
};
DESCRIBE(Volume, name, type, source, read_only, access_mode, attachment_mode, path_type,
         permitted_volumes)

struct VolumeMount {
  std::string volume;
  std::string destination;
  bool read_only = false;
  std::string propagation_mode;
  std::string se_linux_label;
  bool operator==(const VolumeMount&) const = default;
};
DESCRIBE(VolumeMount, volume, destination, read_only, propagation_mode, se_linux_label)

// A folder that a node offers.
struct HostVolume {
  std::string path;
  bool read_only = false;
  auto operator<=>(const HostVolume&) const = default;
};
DESCRIBE(HostVolume, path, read_only)
using HostVolumes = std::map<std::string, HostVolume, std::less<>>;

// The innermost host volume that contains this path; null if none does.
const HostVolume* volume_around(const std::string& path, const HostVolumes& volumes);

// The names of the host volumes that a mount of this path exposes: the one that contains the path,
// and any below it.
Strings volumes_reached_by(const std::string& path, const HostVolumes& volumes);

// A host volume that the path exposes and its submitter may not use; empty if there is none.
std::string forbidden_volume(const Volume& host_path, const HostVolumes& volumes);

struct EphemeralDisk {
  int size_mb = 0;
  bool sticky = false;
  bool migrate = false;

  [[nodiscard]] bool is_handed_on() const { return sticky || migrate; }
  bool operator==(const EphemeralDisk&) const = default;
};
DESCRIBE(EphemeralDisk, size_mb, sticky, migrate)

}  // namespace drover::model
