// Agents and servers.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(MemberTags,
  (std::string, role),
  (std::string, id),
  (std::string, region),
  (std::string, dc),
  (std::string, build),
  (std::string, drover),
  (std::string, port));

JSON_TYPE(Member,
  (std::string, Name),
  (std::string, Addr),
  (int, Port),
  (std::string, Status),
  (MemberTags, Tags));

JSON_TYPE(Members,
  (std::string, ServerName),
  (std::string, ServerRegion),
  (std::string, ServerDC),
  (std::vector<Member>, Members));

JSON_TYPE(RaftServer,
  (std::string, ID),
  (std::string, Node),
  (std::string, Address),
  (bool, Leader),
  (bool, Voter),
  (std::string, RaftProtocol));

JSON_TYPE(RaftConfiguration,
  (std::vector<RaftServer>, Servers),
  (std::uint64_t, Index));

JSON_TYPE(AgentVersion,
  (std::string, Version),
  (std::string, VersionMetadata));

JSON_TYPE(Switch,
  (bool, Enabled));

JSON_TYPE(AgentConfig,
  (std::string, NodeName),
  (std::string, Region),
  (std::string, Datacenter),
  (std::string, BindAddr),
  (std::string, DataDir),
  (AgentVersion, Version),
  (Switch, ACL),
  (Switch, UI));

JSON_TYPE(ServerStats,
  (std::string, leader),
  (std::string, leader_addr),
  (std::string, server));

JSON_TYPE(ClientStats,
  (std::string, node_id));

JSON_TYPE(AgentStats,
  (Omittable<ServerStats>, nomad),
  (Omittable<ClientStats>, client));

JSON_TYPE(AgentSelf,
  (AgentConfig, config),
  // A Member, or an empty object on an agent that is not a server.
  (RawJson, member),
  (AgentStats, stats));

JSON_TYPE(PartHealth,
  (bool, ok),
  (std::string, message));

JSON_TYPE(AgentHealth,
  (Omittable<PartHealth>, server),
  (Omittable<PartHealth>, client));

JSON_TYPE(NodeMeta,
  (StringMap, Meta),
  (StringMap, Static),
  // A key that has been unset is null.
  (Keyed<std::optional<std::string>>, Dynamic));

}  // namespace drover::api::types
