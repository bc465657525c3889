#include "agent/client/fingerprint_aws.h"

#include "io/net/instance_metadata.h"
#include "model/platform.h"

namespace drover::client {

Status fingerprint_aws(model::Node& node) {
  for (const auto& [attribute, path] :
       {std::pair(model::kInstanceId, "instance-id"),
        {model::kAvailabilityZone, "placement/availability-zone"}}) {
    const Result<std::string> value = net::read_instance_metadata(path);
    if (!value) return unavailable("fingerprint_aws: {}", value.error().message);
    node.attributes.emplace(attribute, *value);
    if (attribute == model::kAvailabilityZone) node.meta.emplace("zone", *value);
  }
  return {};
}

}  // namespace drover::client
