#include <re2/re2.h>

#include <filesystem>

#include "model/artifact_source.h"
#include "model/sets/group_rules.h"
#include "model/validate.h"

namespace drover::model {
namespace {

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, value) > 0;
}

void validate_artifact(const Artifact& artifact, const Place& place) {
  static const RE2 kChecksum(
      "(?i)(md5:)?[0-9a-f]{32}|(sha1:)?[0-9a-f]{40}|(sha256:)?[0-9a-f]{64}|"
      "(sha512:)?[0-9a-f]{128}|file:.+");
  place.require(is_one_of(artifact.getter_mode, {"any", "file", "dir"}), "mode",
                "invalid artifact mode {}; must be one of: any, file, dir",
                quote(artifact.getter_mode));
  validate_destination(artifact.relative_dest, place);
  // Only the node can interpolate the source.
  if (artifact.getter_source.starts_with("${")) return;
  const Result<Source> source = parse_source(artifact);
  if (!source) {
    place.at("source").report(source.error().message);
    return;
  }
  place.require(source->kind != Source::Kind::kGit ||
                    (artifact.getter_mode != "file" && !source->options.contains("checksum") &&
                     artifact.getter_headers.empty()),
                "", R"(a repository takes no mode "file", checksum or headers)");
  for (const auto& [name, written] : source->options) {
    const std::string value(trim(written));
    if (contains(value, "${")) continue;
    place.require(name != "checksum" || RE2::FullMatch(value, kChecksum), "options",
                  "checksum must be md5, sha1, sha256 or sha512, a colon, and that many "
                  "hexadecimal digits; or file:URL");
    place.require(
        name != "archive" || parse_bool(value) == false || !archive_type("." + value).empty(),
        "options", "the archive type {} is not supported", quote(value));
    place.require(name != "depth" || parse_integer<int>(value) > 0, "options",
                  "depth must be a number from 1 up");
  }
}

void validate_mount(const VolumeMount& mount, const Group& group, const Place& place) {
  place.require(group.volumes.contains(mount.volume), "volume",
                "Volume Mount references undefined volume {}.{}", quote(mount.volume),
                did_you_mean(mount.volume, keys_of(group.volumes)));
  place.require(!trim(mount.destination, "/").empty(), "destination",
                "a volume_mount needs a destination other than the root");
  place.require(is_one_of(mount.propagation_mode, {"private", "host-to-task", "bidirectional"}),
                "propagation_mode",
                "propagation_mode must be private, host-to-task or bidirectional");
  place.require(mount.se_linux_label.empty() || is_one_of(mount.se_linux_label, {"z", "Z"}),
                "selinux_label", "selinux_label must be z or Z");
}

}  // namespace

// Checks only the path's text. The client checks again after interpolation, and follows no link out
// of the folder.
void validate_destination(const std::string& destination, const Place& place) {
  const auto path = std::filesystem::path("task/" + destination).lexically_normal();
  place.require(*path.begin() != "..", "destination", "destination escapes allocation directory");
}

void validate_volumes(const Group& group, const Place& place) {
  for (const auto& [name, volume] : group.volumes) {
    if (rules_of(group).has_pod_volumes) break;
    const Place here = place.at(labelled_step("volume", name));
    here.require(volume.type == "host", "type", "volume type {} is not supported: only \"host\" is",
                 quote(volume.type));
    if (volume.type != "host") continue;
    here.require(!volume.source.empty(), "source", "volume has an empty source");
    here.require(is_one_of(volume.access_mode, {"", "single-node-writer", "single-node-reader-only",
                                                "single-node-multi-writer"}),
                 "access_mode", "access_mode {} is not supported", quote(volume.access_mode));
    here.require(is_one_of(volume.attachment_mode, {"", "file-system"}), "attachment_mode",
                 "attachment_mode {} is not supported", quote(volume.attachment_mode));
  }
}

void validate_task_storage(const Task& task, const Group& group, const Place& place) {
  for (std::size_t i = 0; i < task.artifacts.size(); ++i)
    validate_artifact(task.artifacts[i], place.at(numbered_step("artifact", i)));
  for (std::size_t i = 0; i < task.volume_mounts.size(); ++i)
    validate_mount(task.volume_mounts[i], group, place.at(numbered_step("volume_mount", i)));
  place.at("resources")
      .require(
          task.resources.secrets_mb >= 0 && task.resources.secrets_mb <= task.resources.memory_mb,
          "secrets", "SecretsMB value ({}) cannot be larger than MemoryMB value ({}), or negative",
          task.resources.secrets_mb, task.resources.memory_mb);
}

}  // namespace drover::model
