// Routes that read scaling policies.
#include "agent/api/views/scaling.h"

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"

namespace drover::api {

namespace {

using namespace cluster;

std::vector<types::ScalingPolicy> policies_of(const JobRecord& job, const model::Job& spec) {
  std::vector<types::ScalingPolicy> policies;
  for (const model::Group& group : spec.task_groups) {
    if (!group.scaling || job.purged) continue;
    policies.push_back(policy_view(policy_of(job, spec, group)));
    policies.back().Enabled = policies.back().Enabled && !spec.stop;
  }
  return policies;
}

// Whoever may list and read a namespace's jobs sees their policies in them anyway.
bool may_see_policies(const Call& call, std::string_view capability, const std::string& name) {
  return call.may(capability, name) || (call.may("list-jobs", name) && call.may("read-job", name));
}

bool may_list_policies(const Call& call) {
  return call.namespace_name() == "*" ||
         may_see_policies(call, "list-scaling-policies", call.namespace_name());
}

std::vector<std::pair<Ref<JobRecord>, Ref<JobVersion>>> jobs_with_policies(const Call& call) {
  std::vector<std::pair<Ref<JobRecord>, Ref<JobVersion>>> jobs;
  const std::string job_id = call.parameter("job");
  for (const std::string& name : namespaces_asked_for(call)) {
    if (!may_see_policies(call, "list-scaling-policies", name)) continue;
    call.state().scan_jobs({name, job_id}, [&](const Ref<JobRecord>& job) {
      if (job->key.namespace_ != name || (!job_id.empty() && job->key.id != job_id)) return false;
      jobs.emplace_back(job, call.state().version(job->version));
      return true;
    });
  }
  return jobs;
}

Status list_policies(Call& call) {
  return call.query(Topic::kJobs, [&call](JsonWriter&) {
    call.render_apart([jobs = jobs_with_policies(call), prefix = call.parameter("prefix"),
                       type = call.parameter("type"), is_of_one = !call.parameter("job").empty()] {
      std::vector<types::ScalingPolicyStub> stubs;
      for (const auto& [job, version] : jobs) {
        for (const types::ScalingPolicyStub& stub : policies_of(*job, version->spec)) {
          if (stub.ID.starts_with(prefix) &&
              (is_of_one && !type.empty() ? stub.Type == type : stub.Type.starts_with(type)))
            stubs.push_back(stub);
        }
      }
      return json_text(stubs);
    });
    return Status();
  });
}

// Its id alone names a policy, whatever namespace the request has.
Result<types::ScalingPolicy> policy_asked_for(const Call& call) {
  const Ref<JobRecord> job =
      call.state().job(job_of_policy(Uuid::parse(call.subject()).value_or(Uuid{})));
  for (const types::ScalingPolicy& policy :
       job == nullptr ? std::vector<types::ScalingPolicy>{}
                      : policies_of(*job, call.state().version(job->version)->spec)) {
    if (policy.ID != call.subject()) continue;
    if (!may_see_policies(call, "read-scaling-policy", job->key.namespace_)) return denied();
    return policy;
  }
  return not_found("policy not found");
}

bool may_read_some_policy(const Call& call) {
  return std::ranges::any_of(
      std::array{"read-scaling-policy", "read-job"}, [&](const char* capability) {
        return call.access().allows_somewhere(model::Domain::kNamespace, capability);
      });
}

Status read_policy(Call& call) {
  const auto index_of = [&call] {
    const Result<types::ScalingPolicy> policy = policy_asked_for(call);
    return policy ? policy->ModifyIndex : call.state().last_change(Topic::kJobs);
  };
  return call.query(index_of, [&call](JsonWriter& out) -> Status {
    write_json(out, TRY(policy_asked_for(call)));
    return {};
  });
}

}  // namespace

Routes scaling_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/scaling/policies", list_policies, kSelf.and_also(may_list_policies)},
          {Verb::kRead, "/v1/scaling/policy/*", read_policy, kSelf.and_also(may_read_some_policy)}};
}

}  // namespace drover::api
