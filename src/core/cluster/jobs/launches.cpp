#include "core/cluster/jobs/launches.h"

#include "base/base64.h"
#include "base/probe.h"
#include "core/cluster/jobs/admission.h"
#include "core/cluster/jobs/children.h"
#include "model/validate.h"

namespace drover::cluster {
namespace {

std::int64_t unix_seconds(Instant moment) {
  return std::chrono::floor<std::chrono::seconds>(moment).time_since_epoch().count();
}

model::Job child_of(model::Job spec, std::string_view suffix) {
  spec.parent_id = spec.id;
  spec.name = spec.id = fmt::format("{}/{}", spec.parent_id, suffix);
  return spec;
}

// launch-once: the instant is the child's name.
model::Job periodic_child(const model::Job& parent, Instant moment) {
  model::Job child = child_of(parent, fmt::format("periodic-{}", unix_seconds(moment)));
  child.periodic.reset();
  return child;
}

Status check_payload(const model::Parameterized& rules, const std::string& payload) {
  if (payload.empty() && rules.payload == "required")
    return invalid("Payload is not provided but required by parameterized job");
  if (!payload.empty() && rules.payload == "forbidden")
    return invalid("Payload provided but forbidden by parameterized job");
  if (payload.size() <= model::kMaxPayload) return {};
  return invalid("Payload exceeds maximum size; {} > {}", payload.size(), model::kMaxPayload);
}

Status check_meta(const model::Parameterized& rules, const StringMap& meta) {
  std::set<std::string> allowed(rules.meta_optional.begin(), rules.meta_optional.end());
  for (const std::string& key : rules.meta_required) {
    if (!meta.contains(key))
      return invalid("Dispatch did not provide required meta key {}", quote(key));
    allowed.insert(key);
  }
  for (const auto& [key, value] : meta) {
    if (!allowed.contains(key))
      return invalid("Dispatch request included unpermitted metadata key {}", quote(key));
    if (value.find('\0') != std::string::npos)
      return invalid("the value of meta key {} has a null character", quote(key));
  }
  return {};
}

Status check_dispatch(const model::Parameterized& rules, const Dispatch& request) {
  TRY(check_payload(rules, request.payload));
  TRY(check_meta(rules, request.meta));
  if (request.priority < 0 || request.priority > 100)
    return invalid("job priority must be between [1, 100]");
  if (request.token.size() > model::kMaxNameLength)
    return invalid("an idempotency token has a limit of {} bytes", model::kMaxNameLength);
  if (request.id_prefix.size() <= model::kMaxNameLength &&
      std::ranges::none_of(request.id_prefix, [](unsigned char byte) { return byte <= ' '; }))
    return {};
  return invalid("the id prefix has a limit of {} bytes, and no spaces", model::kMaxNameLength);
}

Result<Ref<JobVersion>> launchable(const Cluster& cluster, const model::JobKey& key) {
  const State& state = cluster.state();
  TRY(check_takes_jobs(cluster));
  const Ref<JobRecord> job = state.job(key);
  if (job == nullptr) return not_found("job not found");
  Ref<JobVersion> version = state.version(job->version);
  if (version->spec.stop) return invalid("Specified job {} is stopped", quote(key.id));
  return version;
}

void advance_cursor(Cluster& cluster, JobRecord job, Instant moment) {
  job.launched_until = std::max(job.launched_until, moment);
  cluster.put(std::move(job));
}

}  // namespace

void launch_on_schedule(Cluster& cluster, const JobRecord& job, Instant due) {
  const State& state = cluster.state();
  const Ref<JobVersion> version = state.version(job.version);
  model::Job child = periodic_child(version->spec, due);
  const bool overlaps = overlapping_child(state, version->spec) != nullptr;
  probe<"a launch is skipped, since the last one still runs">(overlaps);
  probe<"a launch that an outage missed is made up for">(!overlaps && cluster.now() - due > 5s);
  advance_cursor(cluster, job, due);
  if (!overlaps && state.job(child.key()) == nullptr)
    create_job(cluster, std::move(child), {}, "periodic-job");
}

Result<Launch> force_launch(Cluster& cluster, const model::JobKey& key, Instant now) {
  const State& state = cluster.state();
  const Ref<JobVersion> parent = TRY(launchable(cluster, key));
  if (!parent->spec.periodic || parent->spec.is_parameterized())
    return invalid("can't force launch non-periodic job {}", quote(key.id));
  const model::Job child = periodic_child(parent->spec, now);
  if (state.job(child.key()) != nullptr)
    return invalid("job {} was launched in this very second; try again", quote(child.id));
  cluster.begin_step(now);
  advance_cursor(cluster, *state.job(key), now);
  return Launch{child.id, create_job(cluster, child, {}, "periodic-job")};
}

Result<Launch> dispatch_job(Cluster& cluster, const model::JobKey& key, const Dispatch& request,
                            Instant now) {
  const State& state = cluster.state();
  const Ref<JobVersion> parent = TRY(launchable(cluster, key));
  const std::optional<model::Parameterized>& rules = parent->spec.parameterized_job;
  if (!rules || parent->spec.dispatched)
    return invalid("Specified job {} is not a parameterized job", quote(key.id));
  TRY(check_dispatch(*rules, request));
  if (const Ref<JobRecord> earlier = state.dispatched_with(key, request.token))
    return Launch{earlier->key.id, {{}, earlier->stamps.create_index}};
  model::Job child;
  while (child.id.empty() || state.job(child.key()) != nullptr) {
    child =
        child_of(parent->spec, fmt::format("dispatch-{}{}{}-{}", request.id_prefix,
                                           request.id_prefix.empty() ? "" : "-", unix_seconds(now),
                                           Uuid::generate(cluster.random()).short_text()));
  }
  child.dispatched = true;
  child.payload = encode_base64(request.payload);
  child.dispatch_idempotency_token = request.token;
  if (request.priority != 0) child.priority = request.priority;
  for (const auto& [name, value] : request.meta) child.meta[name] = value;
  child.dispatched_meta_keys = keys_of(request.meta);
  for (const std::string& name : rules->meta_optional) child.meta.try_emplace(name);
  cluster.begin_step(now);
  return Launch{child.id, create_job(cluster, child, {}, "job-register")};
}

}  // namespace drover::cluster
