// Requests that name a job's versions.
#pragma once

#include <string>

#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

constexpr std::size_t kMaxTags = 100;  // Of one job.
constexpr std::size_t kMaxTagText = 1024;

// A version has one tag, so a new one takes the place of the old. The caller fills in the tag's
// name and description.
Status tag_version(Cluster& cluster, const model::JobKey& key, std::uint64_t number, VersionTag tag,
                   Instant now);
Status untag_version(Cluster& cluster, const model::JobKey& key, const std::string& name,
                     Instant now);

}  // namespace drover::cluster
