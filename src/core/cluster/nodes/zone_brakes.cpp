#include "core/cluster/nodes/zone_brakes.h"

#include "base/probe.h"
#include "core/cluster/nodes/changes.h"

namespace drover::cluster {
namespace {

struct ZoneBrakes final : Module {
  void begin_grace(Cluster& cluster) override {
    taints_from = cluster.patient_until();
    due = cluster.now();
  }
  [[nodiscard]] Instant wake_at(const Cluster&) const override {
    return due.value_or(Instant::max());
  }
  void advance(Cluster& cluster, const Circumstances& circumstances) override;

  std::optional<Instant> due;
  Instant taints_from;  // After a restart or a blackout, every node gets a whole grace first.
  bool in_blackout = false;
};

// A node that is down and empty for this long was probably scaled in, and must not jam its zone's
// brake.
constexpr Duration kVacancyLimit = 10min;

constexpr int kFewestForDisruption = 3;

ZoneOutlook judge(Health health, const model::EvictionConfig& config) {
  if (health.unhealthy > 0 && health.unhealthy == health.nodes)
    return {ZoneState::kFullDisruption, config.rate};
  if (health.unhealthy < kFewestForDisruption ||
      static_cast<double>(health.unhealthy) / health.nodes < config.unhealthy_zone_threshold)
    return {ZoneState::kNormal, config.rate};
  return {ZoneState::kPartialDisruption,
          health.nodes > config.large_zone_size ? config.secondary_rate : 0};
}

void discount_vacant_nodes(Cluster& cluster) {
  const State& state = cluster.state();
  auto& brakes = cluster.module<ZoneBrakes>();
  for (const Zones::Queue& vacant = state.zones().vacant; !vacant.empty();) {
    if (const Instant due = vacant.begin()->first + kVacancyLimit; due > cluster.now()) {
      pull_forward(brakes.due, due);
      return;
    }
    NodeRecord record = *state.node(vacant.begin()->second);
    record.counts = false;
    put_node(cluster, std::move(record), "Node no longer counts towards its zone's health");
  }
}

// silence: a node vouches for the network only if it has been heard from within its TTL, and since
// the TTL of each zone's next candidate ran out. Empty if there is nothing to decide.
std::optional<Duration> doubtful_after(const Cluster& cluster) {
  const auto& brakes = cluster.module<ZoneBrakes>();
  std::optional<Duration> span;
  if (brakes.in_blackout) span = cluster.config().min_heartbeat_ttl;
  for (const auto& [name, tally] : cluster.state().zones().by_name) {
    if (tally.waiting.empty() || cluster.now() < brakes.taints_from) continue;
    const Instant ttl_ran_out = tally.waiting.begin()->first - cluster.config().heartbeat_grace;
    span = std::clamp(cluster.now() - ttl_ran_out, Duration{},
                      span.value_or(cluster.config().min_heartbeat_ttl));
  }
  return span;
}

// When no node at all is healthy, the fault is taken to be the server's own.
void set_blackout(Cluster& cluster, bool is_dark) {
  auto& brakes = cluster.module<ZoneBrakes>();
  if (std::exchange(brakes.in_blackout, is_dark) == is_dark) return;
  if (!is_dark) {
    brakes.taints_from = cluster.now() + cluster.config().patience();
    return;
  }
  Refs<NodeRecord> tainted;
  cluster.state().scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    if (!record->purged && record->has_had_its_turn()) tainted.push_back(record);
    return true;
  });
  probe<"a blackout cancels an eviction">(!tainted.empty());
  for (const Ref<NodeRecord>& old : tainted) {
    NodeRecord record = *old;
    std::erase_if(record.taints, std::mem_fn(&model::Taint::evicts_for_ill_health));
    put_node(cluster, std::move(record), "Eviction called off, since no node is healthy");
  }
}

void tend_zone(Cluster& cluster, const std::string& name, int doubtful, bool is_in_doubt) {
  const State& state = cluster.state();
  auto& brakes = cluster.module<ZoneBrakes>();
  const Instant now = cluster.now();
  const ZoneOutlook judged = outlook_of(cluster, name);
  Ref<Zone> stored = state.brake(name);
  Zone brake = stored == nullptr ? Zone{.name = name, .rate = judged.rate} : *stored;
  // A released brake waits a full interval before its first eviction. The clock may also have been
  // set back.
  if ((brake.rate == 0 && judged.rate > 0) || brake.last_turn > now) brake.last_turn = now;
  if (stored == nullptr || stored->state != judged.state || stored->rate != judged.rate ||
      stored->last_turn != brake.last_turn) {
    brake.state = judged.state;
    brake.rate = judged.rate;
    stored = cluster.put(brake);
  }
  const Zones::Tally* tally = lookup(state.zones().by_name, name);
  if (tally == nullptr || tally->waiting.empty()) {
    const Instant rested_at = stored->last_turn + (judged.rate > 0 ? judged.interval() : 0s);
    if (rested_at > now) pull_forward(brakes.due, rested_at);
    if (rested_at <= now && (tally == nullptr || tally->health.unhealthy == 0))
      cluster.erase(stored);
    return;
  }
  const std::optional<Instant> turn = outlook_of(cluster, name).next_turn;
  probe<"a zone is held by its own brake">(!turn && !brakes.in_blackout);
  if (!turn) return;
  const auto [due, candidate] = *tally->waiting.begin();
  if (std::max(*turn, due) > now) {
    pull_forward(brakes.due, std::max(*turn, due));
    return;
  }
  // Each doubtful node will soon be either heard from or down.
  const ZoneOutlook feared =
      judge({tally->health.nodes, tally->health.unhealthy + doubtful}, cluster.config().eviction);
  if (is_in_doubt || feared.rate == 0 || stored->last_turn + feared.interval() > now) {
    probe<"a taint waits because other nodes are silent too">();
    pull_forward(brakes.due, now + (cluster.config().min_heartbeat_ttl / 10));
    return;
  }
  brake = *stored;
  brake.last_turn = now;
  cluster.put(std::move(brake));
  NodeRecord record = *state.node(candidate);
  record.taints.push_back({std::string(record.down_since ? model::kUnreachable : model::kNotReady),
                           "", std::string(model::kNoExecute), now});
  std::string event = "Node tainted " + record.taints.back().text();
  put_node(cluster, std::move(record), std::move(event));
}

// Updates every zone's state before it adds any taint.
void tend_zones(Cluster& cluster, const SilentFor& silent_for) {
  const State& state = cluster.state();
  auto& brakes = cluster.module<ZoneBrakes>();
  brakes.due.reset();
  discount_vacant_nodes(cluster);
  const std::optional<Duration> span = doubtful_after(cluster);
  Counts doubtful;
  const Health total = state.zones().total;
  int vouching = total.nodes - total.unhealthy;
  for (const Uuid id : span ? silent_for(*span) : std::vector<Uuid>{}) {
    const Ref<NodeRecord> record = state.node(id);
    if (record->is_unhealthy()) continue;
    ++doubtful[record->node.zone()];
    --vouching;
  }
  // Nodes beat every half TTL, so after less than that their silence says nothing.
  const bool is_certain = total.unhealthy == total.nodes || brakes.in_blackout ||
                          span >= cluster.config().min_heartbeat_ttl * 3 / 4;
  set_blackout(cluster, total.unhealthy > 0 && vouching == 0 && is_certain);
  if (!doubtful.empty() && vouching == 0)
    pull_forward(brakes.due, cluster.now() + (cluster.config().min_heartbeat_ttl / 10));

  std::set<std::string> names;
  for (const Ref<Zone>& brake : state.brakes()) names.insert(brake->name);
  for (const auto& [name, tally] : state.zones().by_name) {
    if (tally.health.unhealthy > 0 || !tally.waiting.empty()) names.insert(name);
  }
  for (const std::string& name : names)
    tend_zone(cluster, name, doubtful[name], total.nodes > 0 && vouching == 0);
}

void ZoneBrakes::advance(Cluster& cluster, const Circumstances& circumstances) {
  if (due && *due <= cluster.now()) tend_zones(cluster, circumstances.silent_for);
}

void tend_zones_soon(Cluster& cluster, const NodeRecord*, const NodeRecord*) {
  cluster.module<ZoneBrakes>().due = Instant::min();
}

}  // namespace

void add_zone_brakes(Cluster& cluster) {
  cluster.add_module<ZoneBrakes>();
  cluster.listen<NodeRecord>(tend_zones_soon);
}

ZoneOutlook outlook_of(const Cluster& cluster, const std::string& zone) {
  const State& state = cluster.state();
  const auto& brakes = cluster.module<ZoneBrakes>();
  const Zones::Tally* tally = lookup(state.zones().by_name, zone);
  ZoneOutlook outlook =
      judge(tally == nullptr ? Health{} : tally->health, cluster.config().eviction);
  if (brakes.in_blackout) outlook.rate = 0;
  const Ref<Zone> brake = state.brake(zone);
  if (outlook.rate > 0)
    outlook.next_turn = std::max(
        brakes.taints_from, brake == nullptr ? Instant{} : brake->last_turn + outlook.interval());
  return outlook;
}

bool is_in_blackout(const Cluster& cluster) { return cluster.module<ZoneBrakes>().in_blackout; }

}  // namespace drover::cluster
