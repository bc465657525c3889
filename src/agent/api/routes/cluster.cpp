// Routes about the cluster as a whole: collection and the scheduler's configuration.

#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "agent/api/types/settings.h"
#include "base/reflect.h"
#include "core/cluster/collection/collector.h"
#include "core/cluster/settings/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

// A sweep takes many steps, between which the server goes on serving.
void reply_after_sweep(const std::shared_ptr<Call>& call) {
  if (const Status health = call->health(); !health) {
    call->refuse(health.error());
  } else if (cluster::is_collecting(call->cluster())) {
    call->agent().loop.after(2ms, [call] { reply_after_sweep(call); });
  } else {
    call->reply_durably("");
  }
}

Status collect_garbage(Call& call) {
  TRY(check_not_held(call));
  cluster::collect_garbage(call.cluster());
  call.server().host().when_durable(
      [self = call.shared_from_this()](bool) { reply_after_sweep(self); });
  return {};
}

// Summaries are derived, so they cannot have drifted.
Status reconcile_summaries(Call& call) {
  call.reply_durably("");
  return {};
}

model::Stamps settings_stamps(const Call& call) {
  const auto settings = call.state().settings();
  return settings == nullptr ? model::Stamps{1, 1} : settings->stamps;
}

Status read_scheduler(Call& call) {
  return call.query(cluster::Topic::kSettings, [&call](JsonWriter& out) {
    const model::Stamps stamps = settings_stamps(call);
    write_json(out, types::Settings{{cluster::scheduler_config(call.cluster()), false,
                                     stamps.create_index, stamps.modify_index}});
    return Status();
  });
}

// As in Nomad, the body is the whole configuration: what it leaves out is off.
Status write_scheduler(Call& call) {
  const Json body = TRY(call.body());
  if (flag_at(body, "PauseEvalBroker")) return invalid("PauseEvalBroker is not supported");
  model::SchedulerConfig config{.preemption_config = {.system_scheduler_enabled = false}};
  TRY(reflect::read<reflect::Keys::kNomad>(body, config));
  const auto current = static_cast<std::int64_t>(settings_stamps(call).modify_index);
  const bool applies = TRY(call.number("cas", current)) == current;
  if (applies) TRY(cluster::configure_scheduler(call.cluster(), config, os::wall_time()));
  call.reply_durably(json_text(types::SettingsReceipt{applies, call.state().counters().index}));
  return {};
}

}  // namespace

Routes cluster_routes() {
  using namespace needs;
  using enum Verb;
  return {{kWrite, "/v1/system/gc", collect_garbage, kManagement},
          {kWrite, "/v1/system/reconcile/summaries", reconcile_summaries, kManagement},
          {kRead, "/v1/operator/scheduler/configuration", read_scheduler, of_operator("read"),
           Target::kLeader},
          {kWrite, "/v1/operator/scheduler/configuration", write_scheduler, of_operator("write")}};
}

}  // namespace drover::api
