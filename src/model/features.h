// What a node can do that an older one cannot. A node skips the keys that it does not know, so the
// schema names the feature that each newer key needs, and its jobs go only to nodes that have it.
#pragma once

#include <array>
#include <string_view>

namespace drover::model {

// The node checks a pod's host paths against the rights of the job's submitter.
constexpr std::string_view kChecksVolumeRights = "volume-rights";

constexpr std::string_view kKeepsSchedules = "schedules";
constexpr std::string_view kChecksGrpc = "grpc-checks";
constexpr std::string_view kLoadsImages = "docker-load";
constexpr std::string_view kReadsBuckets = "bucket-artifacts";
constexpr std::string_view kMakesNetworks = "networks";
constexpr std::string_view kKeepsCredentials = "credentials";

// The features of a node of this version. The first release has none.
constexpr std::array kAllFeatures{kChecksVolumeRights, kKeepsSchedules, kChecksGrpc,
                                  kLoadsImages,        kReadsBuckets,   kMakesNetworks,
                                  kKeepsCredentials};

}  // namespace drover::model
