// The catalog, and the checks that a node runs.
#pragma once

#include "base/json_type.h"

namespace drover::api::types {

JSON_TYPE(ServiceInstance,
  (std::string, ID),
  (std::string, ServiceName),
  (std::string, Namespace),
  (std::string, NodeID),
  (std::string, Datacenter),
  (std::string, JobID),
  (std::string, AllocID),
  (Strings, Tags),
  (StringMap, Meta),
  (std::string, Address),
  (int, Port),
  (OneOf<"passing|critical">, Status),
  (std::uint64_t, CreateIndex),
  (std::uint64_t, ModifyIndex));

JSON_TYPE(ServiceStub,
  (std::string, ServiceName),
  (Strings, Tags));

JSON_TYPE(NamespaceServices,
  (std::string, Namespace),
  (std::vector<ServiceStub>, Services));

JSON_TYPE(CheckResult,
  (std::string, ID),
  (std::string, Check),
  (std::string, Group),
  (std::string, Task),
  (std::string, Service),
  (std::string, Mode),
  (std::string, Status),
  (std::int64_t, StatusCode),
  (std::string, Output),
  // The timestamp is in seconds.
  (std::int64_t, Timestamp));

}  // namespace drover::api::types
