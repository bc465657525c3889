// Routes that name a job's versions.
#include "agent/api/routes/routes.h"
#include "agent/api/types/jobs.h"
#include "core/cluster/jobs/tags.h"
#include "io/os/system.h"

namespace drover::api {

namespace {

// The route's `*` matches "JOB/versions/NAME".
Result<std::pair<model::JobKey, std::string>> job_and_tag(const Call& call) {
  constexpr std::string_view kMiddle = "/versions/";
  const std::size_t at = call.subject().rfind(kMiddle);
  if (at == std::string::npos) return not_found("write /v1/job/JOB/versions/NAME/tag");
  return std::pair(model::JobKey{call.namespace_name(), call.subject().substr(0, at)},
                   call.subject().substr(at + kMiddle.size()));
}

Status apply_tag(Call& call) {
  const auto [job, name] = TRY(job_and_tag(call));
  const Json body = TRY(parse_body(call.text()));
  const Instant now = os::wall_time();
  const std::string description = text_at(body, "Description");
  TRY(cluster::tag_version(call.cluster(), job, integer_at(body, "Version"),
                           {.name = name, .description = description}, now));
  call.reply_durably(
      json_text(types::TagReceipt{{name, description, now}, call.state().counters().index}));
  return {};
}

Status unset_tag(Call& call) {
  const auto [job, name] = TRY(job_and_tag(call));
  TRY(cluster::untag_version(call.cluster(), job, name, os::wall_time()));
  call.reply_durably(json_text(types::TagReceipt{{}, call.state().counters().index}));
  return {};
}

}  // namespace

Routes job_tag_routes() {
  using namespace needs;
  return {{Verb::kWrite, "/v1/job/*/tag", apply_tag, in_namespace("tag-job-version")},
          {Verb::kDelete, "/v1/job/*/tag", unset_tag, in_namespace("tag-job-version")}};
}

}  // namespace drover::api
