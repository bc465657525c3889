#pragma once

#include "formats/schema.h"
#include "model/job.h"
#include "model/problem.h"

namespace drover::formats {

enum class Isolation : std::uint8_t {
  kNone,  // A task is a process on the node itself, with no mounts of its own.
  kOwnRoot,
  kContainer,  // A task comes from an image, which may name its own stop signal.
};

// How a task is reached at an address that its driver gives it.
struct Addressing {
  bool has_own_address = false;
  bool is_advertised = false;  // The address_mode "auto" means that address.
  bool prefers_ipv6 = false;
  StringMap inner_ports{};  // By label, in place of a port's `to`.
};

// All that code outside a driver may know of it.
struct DriverTraits {
  std::string_view name;
  Isolation isolation = Isolation::kOwnRoot;
  // If false, jobs that use the driver are accepted, but only a fake node offers it.
  bool is_built = false;
  bool is_on_by_default = false;
  // Whether a task's user is checked against the client's `user.denylist` by default.
  bool checks_user_by_default = false;
  bool has_shared_mounts = false;  // `propagation_mode` may be "bidirectional".
  bool has_selinux_labels = false;
  std::string_view engine = "its driver";  // What a start waits for, as a message names it.
  // A node with this attribute lets a pod mount any path. Empty if the driver never does.
  std::string_view any_path_attribute{};

  Schema task_keys{};    // Of a task's `config`.
  Schema plugin_keys{};  // Of its `plugin` block in an agent's configuration.
  // Checks the rules that a schema cannot express, on a `config` that has already been shaped.
  void (*check)(const Json& config, const model::Group& group, const model::Place& place) = nullptr;

  // The paths that a shaped `config` mounts, from the task's folder or from the root.
  Strings (*mount_sources)(const Json& config) = nullptr;
  Addressing (*addressing)(const Json& config, const model::Group& group) = nullptr;

  [[nodiscard]] bool is_isolated() const { return isolation != Isolation::kNone; }
  [[nodiscard]] bool runs_containers() const { return isolation == Isolation::kContainer; }
};

}  // namespace drover::formats
