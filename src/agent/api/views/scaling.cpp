#include "agent/api/views/scaling.h"

#include "base/digest.h"

namespace drover::api {

namespace {

// An id ends in its job's serial, so that no search is needed to find the job.
constexpr std::uint64_t kSerialBits = (std::uint64_t{1} << 48U) - 1;

Uuid id_of_policy(const cluster::JobRecord& job, const std::string& group) {
  const std::string sum =
      digest("SHA256", fmt::format("{} {} {}", job.serial,
                                   job.stamps.create_time.time_since_epoch().count(), group));
  const auto part = [&](std::size_t from) {
    return parse_integer<std::uint64_t>(sum.substr(from, 16), 16).value_or(0);
  };
  return {part(0), (part(16) & ~kSerialBits) | job.serial};
}

}  // namespace

model::Scaling policy_of(const cluster::JobRecord& job, const model::Job& spec,
                         const model::Group& group) {
  model::Scaling policy = *group.scaling;
  const auto change =
      std::ranges::find(job.policy_changes, group.name, &cluster::PolicyChange::group);
  policy.id = id_of_policy(job, group.name).text();
  policy.target = {{"Namespace", spec.namespace_}, {"Job", spec.id}, {"Group", group.name}};
  policy.create_index = job.stamps.create_index;
  policy.modify_index =
      change == job.policy_changes.end() ? job.stamps.create_index : change->index;
  return policy;
}

model::Serial job_of_policy(Uuid id) { return id.low & kSerialBits; }

types::ScalingPolicy policy_view(const model::Scaling& policy) {
  return {{policy.id, policy.enabled, policy.type, policy.target, policy.create_index,
           policy.modify_index},
          policy.min,
          policy.max.value_or(0),
          policy.policy};
}

}  // namespace drover::api
