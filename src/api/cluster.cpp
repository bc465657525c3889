// Routes about the cluster as a whole: search, collection and the scheduler's configuration.

#include "api/listing.h"
#include "api/routes.h"
#include "base/reflect.h"
#include "os/system.h"

namespace drover::api {
namespace {

Status search(Call& call) {
  constexpr std::size_t kMostMatches = 20;
  const Json body = TRY(call.body());
  const std::string prefix = text_at(body, "Prefix");
  const std::string context = text_at(body, "Context");
  JsonObject matches;
  JsonObject truncations;
  const auto add = [&](std::string_view kind, const auto& records, auto id_of) {
    if (context != "all" && context != kind) return;
    JsonArray ids;
    for (std::size_t i = 0; i < std::min(records.size(), kMostMatches); ++i)
      ids.emplace_back(id_of(*records[i]));
    matches[kind] = std::move(ids);
    truncations[kind] = records.size() > kMostMatches;
  };
  const auto own_id = [](const auto& record) { return record.id.text(); };
  const cluster::State& state = call.state();
  const auto visible = [&](auto records, auto job_of) {
    std::erase_if(records, [&](const auto& record) {
      return !call.may("read-job", state.job(job_of(*record))->key.namespace_);
    });
    return records;
  };
  const auto its_job = [](const auto& record) { return record.job; };
  add("jobs", jobs_asked_for(call, prefix, "list-jobs"),
      [](const auto& job) { return job.key.id; });
  add("allocs",
      visible(allocs_with_prefix(state, prefix), [](const auto& alloc) { return alloc.slot.job; }),
      own_id);
  add("evals", visible(evals_with_prefix(state, prefix), its_job), own_id);
  add("deployment", visible(deployments_with_prefix(state, prefix), its_job), own_id);
  add("nodes",
      call.may_read_nodes() ? nodes_with_prefix(state, prefix)
                            : cluster::Refs<cluster::NodeRecord>{},
      [](const auto& record) { return record.node.id.text(); });
  if (matches.empty())
    return invalid(
        "the search context {} is not supported: use all, jobs, allocs, evals, deployment or nodes",
        quote(context));
  call.set_header("X-Nomad-LastContact", "0");
  call.reply_durably(
      to_text({{"Matches", std::move(matches)}, {"Truncations", std::move(truncations)}}));
  return {};
}

bool may_search(const Call& call) {
  return call.may_read_nodes() ||
         call.access().allows_somewhere(model::Domain::kNamespace, "list-jobs");
}

// A sweep takes many steps, between which the server goes on serving.
void reply_after_sweep(const std::shared_ptr<Call>& call) {
  if (const Status health = call->health(); !health) {
    call->refuse(health.error());
  } else if (call->cluster().is_collecting()) {
    call->agent().loop.after(2ms, [call] { reply_after_sweep(call); });
  } else {
    call->reply_durably("");
  }
}

Status collect_garbage(Call& call) {
  TRY(check_not_held(call));
  call.cluster().collect_garbage();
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
  return call.query(cluster::Table::kSettings, [&call](JsonWriter& out) {
    out.object([&] {
      out.object("SchedulerConfig", [&] {
        reflect::write_members<reflect::Keys::kNomad>(out, call.cluster().scheduler_config());
        out.field("PauseEvalBroker", false)
            .field("CreateIndex", settings_stamps(call).create_index)
            .field("ModifyIndex", settings_stamps(call).modify_index);
      });
    });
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
  if (applies) TRY(call.cluster().configure_scheduler(config, os::wall_time()));
  call.reply_durably(json_object([&](JsonWriter& out) {
    out.field("Updated", applies).field("Index", call.state().counters().index);
  }));
  return {};
}

}  // namespace

Routes cluster_routes() {
  using namespace needs;
  using enum Verb;
  return {{kQuestion, "/v1/search", search, in_some_namespace("read-job").or_else(may_search)},
          {kWrite, "/v1/system/gc", collect_garbage, kManagement},
          {kWrite, "/v1/system/reconcile/summaries", reconcile_summaries, kManagement},
          {kRead, "/v1/operator/scheduler/configuration", read_scheduler, of_operator("read"),
           Target::kLeader},
          {kWrite, "/v1/operator/scheduler/configuration", write_scheduler, of_operator("write")}};
}

}  // namespace drover::api
