#pragma once

// What an operator says of the drivers. Members are named as their keys are.

#include "base/describe.h"
#include "base/json.h"
#include "base/time.h"
#include "model/problem.h"

namespace drover::formats {

// Docker's default capabilities without net_raw, as in Nomad.
Strings default_capabilities();

struct RawExecPlugin {
  bool enabled = false;
  Strings denied_envvars;
  int pids_limit = 0;
};
DESCRIBE(RawExecPlugin, enabled, denied_envvars, pids_limit)

struct ExecPlugin {
  Strings allow_caps = default_capabilities();
  std::string default_pid_mode = "private";
  std::string default_ipc_mode = "private";
  int pids_limit = 16384;
};
DESCRIBE(ExecPlugin, allow_caps, default_pid_mode, default_ipc_mode, pids_limit)

struct DockerPlugin {
  struct Auth {
    std::string config;
    std::string helper;
  };
  struct Volumes {
    bool enabled = false;
    std::string selinuxlabel;
  };
  struct Logging {
    std::string type;
    StringMap config;
  };
  struct Dangling {
    bool enabled = true;
    bool dry_run = false;
    Duration period = 5min;
  };
  struct Gc {
    bool image = true;
    Duration image_delay = 3min;
    Dangling dangling_containers;
  };

  std::string endpoint;
  Auth auth;
  bool allow_privileged = false;
  Strings allow_devices;  // The paths of the disk and memory devices that tasks may use.
  std::optional<Strings> allow_caps;  // If unset, only the default capabilities are allowed.
  Strings allow_runtimes{"runc", "nvidia"};
  Volumes volumes;
  Logging logging;
  Strings extra_labels;
  Gc gc;
  Duration image_pull_timeout = 5min;
  Duration pull_activity_timeout = 2min;
  int pids_limit = 0;
};
DESCRIBE(DockerPlugin::Auth, config, helper)
DESCRIBE(DockerPlugin::Volumes, enabled, selinuxlabel)
DESCRIBE(DockerPlugin::Logging, type, config)
DESCRIBE(DockerPlugin::Dangling, enabled, dry_run, period)
DESCRIBE(DockerPlugin::Gc, image, image_delay, dangling_containers)
DESCRIBE(DockerPlugin, endpoint, auth, allow_privileged, allow_devices, allow_caps, allow_runtimes,
         volumes, logging, extra_labels, gc, image_pull_timeout, pull_activity_timeout, pids_limit)

struct Plugins {
  RawExecPlugin raw_exec;
  ExecPlugin exec;
  DockerPlugin docker;
};
DESCRIBE(Plugins, raw_exec, exec, docker)

// The `config` of each plugin block in `agent`, checked and under its driver's name. Adds what
// means nothing here to `meaningless`.
JsonObject read_plugins(const Json& agent, const model::Place& place, Strings& meaningless);

}  // namespace drover::formats
