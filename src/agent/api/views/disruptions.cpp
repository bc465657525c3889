#include "agent/api/views/views.h"
#include "core/cluster/nodes/zone_brakes.h"
#include "formats/reason_json.h"

namespace drover::api {
namespace {

using Forecast = forecast::Forecast;

void write_moves(JsonWriter& out, std::string_view name, const Forecast& forecast,
                 bool with_successor) {
  out.key(name).array(forecast.moves, [&](const Forecast::Move& move) {
    if ((move.to != nullptr) != with_successor) return;
    out.object([&] {
      out.field("AllocID", move.alloc)
          .field("Name", move.name)
          .field("JobID", move.job.id)
          .field("Namespace", move.job.namespace_)
          .field("Cause", move.cause)
          .field("After", move.after)
          .field("OverridesBudget", move.overrides_budget)
          .field("From", move.from->node.id)
          .field("FromName", move.from->node.name);
      if (with_successor) out.field("To", move.to->node.id).field("ToName", move.to->node.name);
    });
  });
}

void write_unplaced(JsonWriter& out, const Forecast::Unplaced& unplaced) {
  out.object([&] {
    out.field("JobID", unplaced.job.id)
        .field("Namespace", unplaced.job.namespace_)
        .field("TaskGroup", unplaced.failure.group)
        .field("Count", unplaced.failure.unplaced)
        .field("HasBudget", unplaced.has_budget);
    write_failures(out, {unplaced.failure});
  });
}

}  // namespace

std::string forecast_json(const Forecast& forecast) {
  return json_object([&](JsonWriter& out) {
    write_moves(out, "Moves", forecast, true);
    write_moves(out, "Stops", forecast, false);
    out.key("Unplaced").array(forecast.unplaced, [&](const Forecast::Unplaced& unplaced) {
      write_unplaced(out, unplaced);
    });
    out.key("Blocked").array(
        forecast.blocked, [&](const model::Reason& reason) { formats::write_reason(out, reason); });
    out.field("Duration", forecast.duration).field("Finishes", forecast.finishes);
  });
}

void write_zone(JsonWriter& out, const cluster::Cluster& cluster, const std::string& name) {
  const cluster::Zones::Tally& tally = cluster.state().zones().by_name.at(name);
  const cluster::ZoneOutlook outlook = cluster::outlook_of(cluster, name);
  out.object([&] {
    out.field("Name", name)
        .field("State", name_of(outlook.state))
        .field("Nodes", tally.health.nodes)
        .field("Unhealthy", tally.health.unhealthy)
        .field("Rate", outlook.rate)
        .field("Waiting", tally.waiting.size())
        .field("Held", outlook.rate == 0 && !tally.waiting.empty());
  });
}

void write_drain(JsonWriter& out, const cluster::NodeRecord& record) {
  out.field("Drain", record.is_draining());
  out.key("DrainStrategy");
  !record.is_draining() ? out.value(nullptr) : out.object([&] {
    const cluster::Drain& drain = *record.drain;
    out.field("Deadline", drain.spec.deadline)
        .field("IgnoreSystemJobs", drain.spec.ignore_system_jobs)
        .field("Force", drain.spec.is_forced())
        .field("StartedAt", format_instant(drain.started_at));
    if (drain.empty_by) out.field("ForceDeadline", format_instant(*drain.empty_by));
  });
  if (record.termination) {
    out.object("TerminationNotice", [&] {
      out.field("Cause", record.termination->notice.cause);
      if (const auto deadline = record.termination->deadline())
        out.field("Deadline", format_instant(*deadline));
    });
  }
  out.key("LastDrain");
  !record.drain ? out.value(nullptr) : out.object([&] {
    out.field("Status", name_of(record.drain->status))
        .field("StartedAt", format_instant(record.drain->started_at))
        .field("UpdatedAt", format_instant(record.drain->updated_at))
        .field("Meta", record.drain->spec.meta);
  });
}

}  // namespace drover::api
