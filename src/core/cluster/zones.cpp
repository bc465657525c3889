// The zone brake, which stands between a node that is unhealthy and the eviction of its work.

#include <algorithm>

#include "base/probe.h"
#include "core/cluster/cluster.h"

namespace drover::cluster {
namespace {

// Then it has been scaled in, most likely, and must not jam its zone's brake.
constexpr Duration kVacancyLimit = 10min;
constexpr int kFewestForDisruption = 3;

Cluster::ZoneOutlook judge(Health health, const model::EvictionConfig& config) {
  if (health.unhealthy > 0 && health.unhealthy == health.nodes)
    return {ZoneState::kFullDisruption, config.rate};
  if (health.unhealthy < kFewestForDisruption ||
      static_cast<double>(health.unhealthy) / health.nodes < config.unhealthy_zone_threshold)
    return {ZoneState::kNormal, config.rate};
  return {ZoneState::kPartialDisruption,
          health.nodes > config.large_zone_size ? config.secondary_rate : 0};
}

}  // namespace

void Cluster::give_fresh_grace(Instant now) {
  patient_until_ = taints_from_ = now + config_.patience();
  zones_due_ = now;
  // The plans for work on a silent node count from that moment.
  for (Row row = 0; row < state_.sites().size(); ++row) {
    const Site& site = state_.sites()[row];
    if (!site.record->is_unhealthy()) continue;
    for (const Alloc* tenant : site.tenants) mark(tenant->slot.job, "node-update");
  }
}

Cluster::ZoneOutlook Cluster::outlook_of(const std::string& zone) const {
  const Zones::Tally* tally = lookup(state_.zones().by_name, zone);
  ZoneOutlook outlook = judge(tally == nullptr ? Health{} : tally->health, config_.eviction);
  if (in_blackout_) outlook.rate = 0;
  const Ref<Zone> brake = state_.brake(zone);
  if (outlook.rate > 0)
    outlook.next_turn = std::max(
        taints_from_, brake == nullptr ? Instant{} : brake->last_turn + outlook.interval());
  return outlook;
}

void Cluster::discount_vacant_nodes() {
  for (const Zones::Queue& vacant = state_.zones().vacant; !vacant.empty();) {
    if (const Instant due = vacant.begin()->first + kVacancyLimit; due > state_.now()) {
      pull_forward(zones_due_, due);
      return;
    }
    NodeRecord record = *state_.node(vacant.begin()->second);
    record.counts = false;
    put_node(std::move(record), "Node no longer counts towards its zone's health");
  }
}

// silence: a node vouches for the network only if it has been heard from within its TTL, and since
// the TTL of each zone's next candidate ran out. Empty if there is nothing to decide.
std::optional<Duration> Cluster::doubtful_after() const {
  std::optional<Duration> span;
  if (in_blackout_) span = config_.min_heartbeat_ttl;
  for (const auto& [name, tally] : state_.zones().by_name) {
    if (tally.waiting.empty() || state_.now() < taints_from_) continue;
    const Instant ttl_ran_out = tally.waiting.begin()->first - config_.heartbeat_grace;
    span = std::clamp(state_.now() - ttl_ran_out, Duration{},
                      span.value_or(config_.min_heartbeat_ttl));
  }
  return span;
}

// When no node at all is healthy, the fault is taken to be the server's own.
void Cluster::set_blackout(bool is_dark) {
  if (std::exchange(in_blackout_, is_dark) == is_dark) return;
  if (!is_dark) {
    taints_from_ = state_.now() + config_.patience();
    return;
  }
  Refs<NodeRecord> tainted;
  state_.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    if (!record->purged && record->has_had_its_turn()) tainted.push_back(record);
    return true;
  });
  probe<"a blackout cancels an eviction">(!tainted.empty());
  for (const Ref<NodeRecord>& old : tainted) {
    NodeRecord record = *old;
    std::erase_if(record.taints, std::mem_fn(&model::Taint::evicts_for_ill_health));
    put_node(std::move(record), "Eviction called off, since no node is healthy");
  }
}

// States come first, and taints after.
void Cluster::tend_zones(const SilentFor& silent_for) {
  zones_due_.reset();
  discount_vacant_nodes();
  const std::optional<Duration> span = doubtful_after();
  Counts doubtful;
  const Health total = state_.zones().total;
  int vouching = total.nodes - total.unhealthy;
  for (const Uuid id : span ? silent_for(*span) : std::vector<Uuid>{}) {
    const Ref<NodeRecord> record = state_.node(id);
    if (record->is_unhealthy()) continue;
    ++doubtful[record->node.zone()];
    --vouching;
  }
  // Nodes beat every half TTL, so after less than that their silence says nothing.
  const bool is_certain =
      total.unhealthy == total.nodes || in_blackout_ || span >= config_.min_heartbeat_ttl * 3 / 4;
  set_blackout(total.unhealthy > 0 && vouching == 0 && is_certain);
  if (!doubtful.empty() && vouching == 0)
    pull_forward(zones_due_, state_.now() + (config_.min_heartbeat_ttl / 10));

  std::set<std::string> names;
  for (const Ref<Zone>& brake : state_.brakes()) names.insert(brake->name);
  for (const auto& [name, tally] : state_.zones().by_name) {
    if (tally.health.unhealthy > 0 || !tally.waiting.empty()) names.insert(name);
  }
  for (const std::string& name : names)
    tend_zone(name, doubtful[name], total.nodes > 0 && vouching == 0);
}

void Cluster::tend_zone(const std::string& name, int doubtful, bool is_in_doubt) {
  const Instant now = state_.now();
  const ZoneOutlook judged = outlook_of(name);
  Ref<Zone> stored = state_.brake(name);
  Zone brake = stored == nullptr ? Zone{.name = name, .rate = judged.rate} : *stored;
  // A brake that is released starts with no turn in hand. And the clock may have been set back.
  if ((brake.rate == 0 && judged.rate > 0) || brake.last_turn > now) brake.last_turn = now;
  if (stored == nullptr || stored->state != judged.state || stored->rate != judged.rate ||
      stored->last_turn != brake.last_turn) {
    brake.state = judged.state;
    brake.rate = judged.rate;
    stored = state_.put(brake);
  }
  const Zones::Tally* tally = lookup(state_.zones().by_name, name);
  if (tally == nullptr || tally->waiting.empty()) {
    const Instant rested_at = stored->last_turn + (judged.rate > 0 ? judged.interval() : 0s);
    if (rested_at > now) pull_forward(zones_due_, rested_at);
    if (rested_at <= now && (tally == nullptr || tally->health.unhealthy == 0))
      state_.erase(stored);
    return;
  }
  const std::optional<Instant> turn = outlook_of(name).next_turn;
  probe<"a zone is held by its own brake">(!turn && !in_blackout_);
  if (!turn) return;
  const auto [due, candidate] = *tally->waiting.begin();
  if (std::max(*turn, due) > now) {
    pull_forward(zones_due_, std::max(*turn, due));
    return;
  }
  // Each doubtful node will soon be either heard from or down.
  const ZoneOutlook feared =
      judge({tally->health.nodes, tally->health.unhealthy + doubtful}, config_.eviction);
  if (is_in_doubt || feared.rate == 0 || stored->last_turn + feared.interval() > now) {
    probe<"a taint waits because other nodes are silent too">();
    pull_forward(zones_due_, now + (config_.min_heartbeat_ttl / 10));
    return;
  }
  brake = *stored;
  brake.last_turn = now;
  state_.put(std::move(brake));
  NodeRecord record = *state_.node(candidate);
  record.taints.push_back({std::string(record.down_since ? model::kUnreachable : model::kNotReady),
                           "", std::string(model::kNoExecute), now});
  std::string event = "Node tainted " + record.taints.back().text();
  put_node(std::move(record), std::move(event));
}

}  // namespace drover::cluster
