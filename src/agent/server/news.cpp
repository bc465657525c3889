#include "agent/server/news.h"

#include <algorithm>

#include "io/os/log.h"

namespace drover::server {
namespace {

void log_brake(const cluster::Ref<cluster::Zone>& was, const cluster::Ref<cluster::Zone>& is) {
  const bool was_held = was != nullptr && was->rate == 0;
  const bool is_held = is != nullptr && is->rate == 0;
  if (is_held && !was_held) {
    log::warn(
        "zone {} is held ({}): the work of its unhealthy nodes will not be replaced. If a node "
        "is really gone, run: drover node taint NODE {}:{}",
        quote(is->name), name_of(is->state), model::kOutOfService, model::kNoExecute);
  }
  if (was_held && !is_held) log::info("zone {} is no longer held", quote(was->name));
}

void log_restoration(const cluster::Restoration& restoration) {
  if (restoration.status != cluster::RestoreStatus::kHeld) {
    log::info("the hold after a restore has ended");
    return;
  }
  log::warn(
      "{}. Nothing starts or stops until it is known that going on changes nothing, or an "
      "operator confirms. See: drover operator snapshot status",
      restoration.saved_at
          ? "the state is from a snapshot of " + format_instant(*restoration.saved_at)
          : "a node has had orders that are newer than this store");
}

}  // namespace

void log_node_events(const std::vector<Event>& events) {
  for (const Event& event : events) {
    const auto* record = std::get_if<cluster::Ref<cluster::NodeRecord>>(&event.subject);
    if (record == nullptr) continue;
    const model::Node& node = (*record)->node;
    const std::string name = fmt::format("node {} ({})", quote(node.name), node.id.short_text());
    if (event.is_removal) {
      log::info("{}: Node removed", name);
      continue;
    }
    for (const cluster::NodeEvent& each : (*record)->events) {
      if (event.node == nullptr || std::ranges::count(event.node->events, each) == 0)
        log::write((*record)->is_unhealthy() ? log::Level::kWarn : log::Level::kInfo,
                   fmt::format("{}: {}", name, each.message));
    }
  }
}

void log_holds(const cluster::Changes& changes) {
  for (const auto& [serial, change] : changes) {
    log_brake(cluster::as<cluster::Zone>(change.before), cluster::as<cluster::Zone>(change.after));
    if (const auto restoration = cluster::as<cluster::Restoration>(change.after))
      log_restoration(*restoration);
  }
}

}  // namespace drover::server
