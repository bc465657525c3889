#pragma once

#include "api/api.h"
#include "formats/agent_config.h"

namespace drover::agent {

// What the configuration means for each part of an agent.

client::Client::Settings client_settings(const formats::AgentConfig& config,
                                         const os::Path& data_dir);
server::KeyFile key_file_of(const formats::AgentConfig& config, const os::Path& data_dir);
Result<std::vector<net::Endpoint>> servers_of(const formats::AgentConfig& config);
net::Endpoint http_endpoint(const formats::AgentConfig& config);
net::Endpoint rpc_endpoint(const formats::AgentConfig& config);
Result<api::Identity> identity_of(const formats::AgentConfig& config, int rpc_port);

}  // namespace drover::agent
