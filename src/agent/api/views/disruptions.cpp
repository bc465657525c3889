#include "agent/api/views/views.h"
#include "core/cluster/nodes/zone_brakes.h"

namespace drover::api {
namespace {

using forecast::Forecast;

types::ForecastMove move_view(const Forecast::Move& move) {
  types::ForecastMove view{.AllocID = move.alloc.text(),
                           .Name = move.name,
                           .JobID = move.job.id,
                           .Namespace = move.job.namespace_,
                           .Cause = std::string(move.cause),
                           .After = move.after,
                           .OverridesBudget = move.overrides_budget,
                           .From = move.from->node.id.text(),
                           .FromName = move.from->node.name};
  if (move.to != nullptr) {
    view.To = move.to->node.id.text();
    view.ToName = move.to->node.name;
  }
  return view;
}

types::Unplaced unplaced_view(const Forecast::Unplaced& unplaced) {
  return {.JobID = unplaced.job.id,
          .Namespace = unplaced.job.namespace_,
          .TaskGroup = unplaced.failure.group,
          .Count = unplaced.failure.unplaced,
          .HasBudget = unplaced.has_budget,
          .FailedTGAllocs = failures_view({unplaced.failure})};
}

}  // namespace

types::Forecast forecast_view(const Forecast& forecast) {
  types::Forecast view{.Unplaced = views_of(forecast.unplaced, unplaced_view),
                       .Blocked = views_of(forecast.blocked, types::reason_view),
                       .Duration = forecast.duration,
                       .Finishes = forecast.finishes};
  for (const Forecast::Move& move : forecast.moves)
    (move.to == nullptr ? view.Stops : view.Moves).push_back(move_view(move));
  return view;
}

types::Zone zone_view(const cluster::Cluster& cluster, const std::string& name) {
  const cluster::Zones::Tally& tally = cluster.state().zones().by_name.at(name);
  const cluster::ZoneOutlook outlook = cluster::outlook_of(cluster, name);
  return {.Name = name,
          .State = std::string(name_of(outlook.state)),
          .Nodes = tally.health.nodes,
          .Unhealthy = tally.health.unhealthy,
          .Rate = outlook.rate,
          .Waiting = std::ssize(tally.waiting),
          .Held = outlook.rate == 0 && !tally.waiting.empty()};
}

std::vector<types::Zone> zones_view(const cluster::Cluster& cluster) {
  return views_of(cluster.state().zones().by_name,
                  [&](const auto& zone) { return zone_view(cluster, zone.first); });
}

}  // namespace drover::api
