// Commands that print what the server knows.

#include "core/cluster/catalog/listings.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/why.h"
#include "core/forecast/forecast.h"
#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

using namespace cluster;

template <void (*Show)(const Line&, const protocol::ServerHost&, const State&)>
Status ask(const Line& line) {
  protocol::ServerHost* host = line.world.server().host();
  if (host == nullptr) {
    line.world.stage.say("refused: no server");
  } else {
    Show(line, *host, host->cluster().state());
  }
  return {};
}

void show_status(const Line& line, const protocol::ServerHost&, const State& state) {
  const std::string id = line.head().word(1);
  const Ref<JobRecord> job = state.job({"default", id});
  if (job == nullptr) {
    line.world.stage.say("{} not found", id);
    return;
  }
  const Ref<JobVersion> version = state.version(job->version);
  const Tally tally = tally_of(state, *job, "g");
  std::string text =
      fmt::format("{} v{} {}: {} queued, {} starting, {} running", id, version->number,
                  name_of(status_of(state, *job)),
                  queued(state, *job, version->spec.task_groups[0]), tally.starting, tally.running);
  if (tally.unknown > 0) text += fmt::format(", {} unknown", tally.unknown);
  if (tally.lost > 0) text += fmt::format(", {} lost", tally.lost);
  for (const Ref<Eval>& eval : state.evals_with(EvalStatus::kBlocked, job->serial)) {
    Strings causes = keys_of(eval->failures[0].exhausted);
    for (const auto& [rule, count] : eval->failures[0].filtered) causes.push_back(rule);
    text += "; blocked on " + (causes.empty() ? "nodes" : join(causes, ", "));
  }
  line.world.stage.say("{}", text);
}

void show_service(const Line& line, const protocol::ServerHost&, const State& state) {
  Strings tags;
  for (const model::Listing& listing : listings_of(state, "default", line.head().word(1))) {
    if (listing.instance.is_ready) tags.push_back(listing.instance.tags[0]);
  }
  std::ranges::sort(tags);
  line.world.stage.say("{} is served by {}", line.head().word(1),
                       tags.empty() ? "nothing" : join(tags, " "));
}

void show_events(const Line& line, const protocol::ServerHost&, const State& state) {
  const Ref<Alloc> alloc = alloc_named(line.head(), state);
  for (const model::TaskStatus& task :
       alloc == nullptr ? std::vector<model::TaskStatus>{} : alloc->tasks) {
    if (line.head().text("task", task.name) != task.name) continue;
    for (const model::TaskEvent& event : task.events) {
      const std::string* limit = lookup(event.details, "limited_by");
      line.world.stage.say("{} ago, {}: {}{}", Stage::text_of(line.world.stage.now() - event.time),
                           event.type, event.message, limit == nullptr ? "" : " [" + *limit + "]");
    }
  }
}

void show_why(const Line& line, const protocol::ServerHost& host, const State& state) {
  const std::string name = line.head().word(1);
  const NodeAgent* agent = lookup(line.world.nodes, name);
  const Ref<NodeRecord> node = agent == nullptr ? nullptr : state.node(agent->id());
  const Ref<Alloc> alloc = line.head().has("alloc") ? alloc_named(line.head(), state) : nullptr;
  const Refs<JobRecord> jobs = state.incarnations({"default", name});
  Explanation why{.state = "not found"};
  if (!jobs.empty()) why = explanation_of(host.explainer(), *jobs.back());
  if (const Refs<SetRecord> sets = state.sets_named({"default", name}); !sets.empty())
    why = explanation_of(host.explainer(), *sets.back());
  if (alloc != nullptr) why = explanation_of(host.explainer(), *alloc);
  if (state.zones().by_name.contains(name)) why = explanation_of_zone(host.explainer(), name);
  if (node != nullptr) why = explanation_of(host.explainer(), *node);
  line.world.stage.say("{} is {}", name, why.state);
  for (const model::Reason& reason : why.reasons) {
    line.world.stage.say("  {}{}{}: {}{}", name_of(reason.code),
                         reason.since ? " since " + Stage::text_of(*reason.since) : "",
                         reason.until ? " until " + Stage::text_of(*reason.until) : "",
                         reason.message, reason.remedy.empty() ? "" : " [" + reason.remedy + "]");
  }
}

void show_forecast(const Line& line, const protocol::ServerHost&, const State& state) {
  World& world = line.world;
  forecast::WhatIf what_if;
  for (const auto& [name, agent] : world.nodes) {
    if (state.node(agent.id()) == nullptr) continue;
    if (line.head().text("drain") == name) what_if.drain.push_back(agent.id());
    if (line.head().text("fail") == name || line.head().text("fail") == agent.config.node.zone())
      what_if.fail.insert(agent.id());
  }
  const forecast::Snapshot snapshot{state.counters(), state.records(), world.server().config,
                                    world.server().wall_time()};
  const forecast::Forecast result =
      forecast::predict(snapshot, what_if).value_or(forecast::Forecast{});
  for (const forecast::Forecast::Move& move : result.moves)
    world.stage.say("after {}, {} would go from {} to {} ({})", Stage::text_of(move.after),
                    move.name, move.from->node.name,
                    move.to == nullptr ? "nowhere" : move.to->node.name, move.cause);
  for (const forecast::Forecast::Unplaced& unplaced : result.unplaced)
    world.stage.say("{} of {} would not fit", unplaced.failure.unplaced, unplaced.job.id);
  for (const model::Reason& reason : result.blocked) world.stage.say("blocked: {}", reason.message);
  world.stage.say("it would {}",
                  result.finishes ? "take " + Stage::text_of(result.duration) : "not finish");
}

}  // namespace

Verbs question_verbs() {
  return {{"status", ask<show_status>},
          {"service", ask<show_service>},
          {"events", ask<show_events>},
          {"why", ask<show_why>},
          {"forecast", ask<show_forecast>}};
}

}  // namespace drover::sim
