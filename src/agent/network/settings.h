#pragma once

#include "base/text.h"
#include "base/time.h"
#include "base/uuid.h"
#include "io/os/files.h"

namespace drover::network {

struct Settings {
  std::string bridge;
  Strings bridge_subnets;
  bool has_hairpin = false;
  bool maps_on_all_addresses = false;
  Strings cni_path;
  os::Path cni_config_dir;
  Duration cni_timeout{};
  // The rest is known once the node has been fingerprinted.
  os::Path folder{};
  Uuid node{};
  std::string node_address{};
};

}  // namespace drover::network
