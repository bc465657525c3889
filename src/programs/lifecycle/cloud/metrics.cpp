#include "programs/lifecycle/cloud/metrics.h"

#include "base/metrics.h"

namespace drover::cloud {

using enum hooks::News::Kind;

void Metrics::count(const hooks::News& news) {
  ++news_[news.kind];
  if (news.kind == kProcessed) total_age_ += news.age;
}

void Metrics::count(const hooks::Call& call, bool has_succeeded) {
  if (std::holds_alternative<hooks::Heartbeat>(call.what))
    ++(has_succeeded ? heartbeats_ : failed_heartbeats_);
}

void Metrics::time_outages(const hooks::Handler& handler, Instant now) {
  std::optional<Instant> since;
  for (const auto& [instance, termination] : handler.terminations()) {
    if (termination.record().step != hooks::Step::kDone)
      pull_forward(since, termination.record().outage_since);
  }
  if (since && !outage_since_) outage_since_ = std::max(*since, counted_until_);
  if (since || !outage_since_) return;
  past_outages_ += now - *std::exchange(outage_since_, std::nullopt);
  counted_until_ = now;
}

void Metrics::count_unreadable() {
  ++unreadable_;
  ++news_[kRejected];
}

std::string Metrics::text(const hooks::Handler& handler, std::size_t calls_under_way,
                          Instant now) const {
  MetricSheet sheet("lifecycle_manager_");
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    sheet.family(name, help).add(value);
  };
  const auto told = [this](hooks::News::Kind kind) {
    return news_.contains(kind) ? news_.at(kind) : 0;
  };
  const auto instances = [&](auto passes) {
    return std::ranges::count_if(handler.terminations(),
                                 [&](const auto& each) { return passes(each.second.record()); });
  };
  using hooks::Record, hooks::Step;
  add("active_goroutines", "Calls under way.", calls_under_way);
  add("terminating_instances_count", "Instances that AWS has yet to be given.",
      instances([](const Record& record) { return record.step < Step::kRemoving; }));
  add("draining_instances_count", "Instances that have a turn to drain.",
      instances(std::mem_fn(&Record::has_turn)));
  add("deregistering_instances_count", "Instances that are leaving load balancers.",
      instances([](const Record& record) { return record.step == Step::kDeregistering; }));
  add("average_duration_seconds", "The mean time from notice to completion.",
      total_age_ / std::max<std::int64_t>(told(kProcessed), 1));
  add("successful_events_total", "Terminations that ended with the node drained.",
      told(kProcessed));
  add("failed_events_total", "Terminations that were abandoned, or timed out.", told(kFailed));
  add("successful_node_drain_total", "Nodes drained.", told(kDrained));
  add("failed_node_drain_total", "Drains given up.", told(kDrainFailed));
  add("successful_lb_deregister_total", "Instances that left their load balancers.",
      told(kDeregistered));
  add("failed_lb_deregister_total", "Deregistrations given up.", told(kDeregistrationFailed));
  add("successful_node_delete_total", "Nodes removed.", told(kRemoved));
  add("failed_node_delete_total", "Removals given up.", told(kRemovalFailed));
  add("rejected_events_total", "Messages that were unreadable, or for a hook that had ended.",
      told(kRejected));
  add("unreadable_messages_total", "Messages that were unreadable, or of another kind.",
      unreadable_);
  add("successful_heartbeats_total", "Heartbeats that AWS took.", heartbeats_);
  add("failed_heartbeats_total", "Heartbeats that AWS did not take.", failed_heartbeats_);
  add("api_unreachable", "1 while the cluster's API does not answer.", outage_since_ ? 1 : 0);
  add("api_outage_seconds_total", "Time in which the cluster's API did not answer.",
      past_outages_ + (now - outage_since_.value_or(now)));
  return sheet.prometheus_text();
}

}  // namespace drover::cloud
