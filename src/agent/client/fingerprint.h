#pragma once

#include "base/result.h"
#include "formats/agent_config.h"
#include "io/os/files.h"
#include "model/node.h"

namespace drover::client {

// The operator's settings for fingerprinting.
struct FingerprintSettings {
  std::string network_interface;  // By default, the one with the default route.
  std::string reservable_cores;   // As in "0-3,6". By default, all that the agent may run on.
  std::string reserved_cores;
  bool prefers_ipv6 = false;
  std::vector<formats::AgentConfig::HostNetwork> host_networks{};
};

// Fills in what the operator left unset in `node`, and the attributes, under Nomad's names. It
// reads only this machine: no cloud metadata service is asked.
Result<model::Node> fingerprint(model::Node node, const FingerprintSettings& survey,
                                const os::Path& alloc_dir);

std::string host_name();

}  // namespace drover::client
