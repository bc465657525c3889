// Routes that launch a child of a periodic or parameterized job.

#include "core/cluster/jobs/launches.h"

#include <algorithm>

#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "base/base64.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

void send_launch(Call& call, const cluster::Launch& launch) {
  const model::Index index = call.state().counters().index;
  call.reply_durably(
      json_text(types::LaunchReceipt{.DispatchedJobID = launch.job,
                                     .JobCreateIndex = launch.receipt.job_modify_index,
                                     .EvalID = launch.receipt.eval.text(),
                                     .EvalCreateIndex = launch.receipt.eval ? index : 0,
                                     .Index = index}));
}

Status force_launch(Call& call) {
  TRY(check_incarnation(call, call.state().job(call.job_key())));
  send_launch(call, TRY(cluster::force_launch(call.cluster(), call.job_key(), os::wall_time())));
  return {};
}

Result<cluster::Dispatch> dispatch_in(const Json& body) {
  const auto is_absent_or = [&](std::string_view key, boost::json::kind kind) {
    return at(body, key).is_null() || at(body, key).kind() == kind;
  };
  std::optional<std::string> payload = decode_base64(text_at(body, "Payload"));
  if (!payload || !is_absent_or("Payload", boost::json::kind::string))
    return invalid("Payload must be base64 text");
  if (!is_absent_or("Meta", boost::json::kind::object)) return invalid("Meta must be an object");
  if (!is_absent_or("Priority", boost::json::kind::int64))
    return invalid("Priority must be a whole number");
  cluster::Dispatch request{.payload = *std::move(payload),
                            .id_prefix = text_at(body, "IdPrefixTemplate"),
                            .priority = static_cast<int>(
                                std::clamp<std::int64_t>(integer_at(body, "Priority"), -1, 101))};
  for (const auto& entry : fields_at(body, "Meta"))
    request.meta[entry.key()] = to_display_text(entry.value());
  return request;
}

Status dispatch_job(Call& call) {
  const Json body = TRY(call.body());
  if (const std::string id = text_at(body, "JobID"); !id.empty() && id != call.subject())
    return invalid("Job ID does not match");
  cluster::Dispatch request = TRY(dispatch_in(body));
  request.token = call.parameter("idempotency_token");
  send_launch(call,
              TRY(cluster::dispatch_job(call.cluster(), call.job_key(), request, os::wall_time())));
  return {};
}

}  // namespace

Routes launch_routes() {
  using namespace needs;
  return {
      {Verb::kWrite, "/v1/job/*/periodic/force", force_launch, in_namespace("force-periodic-job")},
      {Verb::kWrite, "/v1/job/*/dispatch", dispatch_job, in_namespace("dispatch-job")}};
}

}  // namespace drover::api
