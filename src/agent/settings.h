#pragma once

#include "agent/api/api.h"
#include "agent/folders.h"
#include "formats/agent_config.h"

namespace drover::agent {

// What the configuration means for each part of an agent.

client::Client::Settings client_settings(const formats::AgentConfig& config,
                                         const Folders& folders);
server::KeyFile key_file_of(const formats::AgentConfig& config, const Folders& folders);
// Checks that a server has etcd configured if it needs it, with the settings that etcd requires.
Status check_etcd(const formats::AgentConfig& config);
// Empty for a server on SQLite.
Result<std::optional<store::etcd::Settings>> etcd_of(const formats::AgentConfig& config);
server::AuditLog::Settings audit_settings(const formats::AgentConfig& config,
                                          const Folders& folders);
Result<Strings> servers_of(const formats::AgentConfig& config);
std::vector<net::Endpoint> http_endpoints(const formats::AgentConfig& config);
net::Endpoint rpc_endpoint(const formats::AgentConfig& config);
api::Identity identity_of(const formats::AgentConfig& config);
Result<server::Server::Member> member_of(const formats::AgentConfig& config, int rpc_port);

}  // namespace drover::agent
