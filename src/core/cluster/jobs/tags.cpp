#include "core/cluster/jobs/tags.h"

#include "base/codec.h"
#include "core/cluster/jobs/versions.h"
#include "model/layouts/job.h"

namespace drover::cluster {

Status tag_version(Cluster& cluster, const model::JobKey& key, std::uint64_t number, VersionTag tag,
                   Instant now) {
  tag.version = TRY(kept_version(cluster.state(), key, number))->serial;
  tag.time = now;
  if (tag.name.empty() || tag.name.size() > kMaxTagText || tag.description.size() > 4 * kMaxTagText)
    return invalid("a tag needs a name of up to {} bytes, and a description of up to {}",
                   kMaxTagText, 4 * kMaxTagText);
  JobRecord job = *cluster.state().job(key);
  std::erase_if(job.tags, [&](const VersionTag& old) { return old.version == tag.version; });
  if (std::ranges::count(job.tags, tag.name, &VersionTag::name) > 0)
    return invalid("tag {} already exists on a different version of job {}", quote(tag.name),
                   quote(key.id));
  if (job.tags.size() >= kMaxTags) return invalid("a job has a limit of {} tags", kMaxTags);
  job.tags.push_back(std::move(tag));
  // contained: a tagged version is kept, and is in each list of the job's versions.
  constexpr std::size_t kMostKept = 16U << 20U;
  std::size_t size = 0;
  for (const VersionTag& each : job.tags)
    size += to_bytes(cluster.state().version(each.version)->spec).size();
  if (size > kMostKept)
    return invalid("a job's tagged versions have a limit of {} together", format_bytes(kMostKept));
  cluster.begin_step(now);
  cluster.put(std::move(job));
  return {};
}

Status untag_version(Cluster& cluster, const model::JobKey& key, const std::string& name,
                     Instant now) {
  if (cluster.state().job(key) == nullptr) return not_found("job not found");
  JobRecord job = *cluster.state().job(key);
  if (std::erase_if(job.tags, [&](const VersionTag& tag) { return tag.name == name; }) == 0)
    return not_found("tag {} not found on job {}", quote(name), quote(key.id));
  cluster.begin_step(now);
  cluster.put(std::move(job));
  return {};
}

}  // namespace drover::cluster
