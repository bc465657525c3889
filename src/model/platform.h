#pragma once

#include <string_view>

namespace drover::model {

// Nomad's names for what a node knows of its cloud.
constexpr std::string_view kInstanceId = "unique.platform.aws.instance-id";
constexpr std::string_view kAvailabilityZone = "platform.aws.placement.availability-zone";

}  // namespace drover::model
