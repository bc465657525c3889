// /v1/map: zones, nodes and what is on them, in few enough bytes to draw ten thousand.

#include <algorithm>

#include "agent/api/routes/routes.h"
#include "agent/api/types/overview.h"
#include "agent/api/views/views.h"
#include "core/cluster/nodes/zone_brakes.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

constexpr std::size_t kMostTenants = 5000;
constexpr std::size_t kMostMoves = 500;
constexpr Duration kMovesOutliveDrain = 5min;

// A move ends with the successor's start, which may come after the drain's end.
bool has_moves(const NodeRecord& record) {
  return record.is_draining() || (record.drain && record.drain->status == DrainStatus::kComplete &&
                                  os::wall_time() - record.drain->updated_at < kMovesOutliveDrain);
}

class MapBuilder {
 public:
  explicit MapBuilder(const Call& call) : call_(call), state_(call.state()) {}

  types::ClusterMap build() {
    const std::string asked = call_.parameter("zone");
    const std::optional<Uuid> only = Uuid::parse(call_.parameter("node"));
    std::map<std::string, std::vector<const Site*>> zones;
    std::size_t tenants = 0;
    for (Row row = 0; row < state_.sites().size(); ++row) {
      const Site& site = state_.sites()[row];
      if (only && site.node().id != *only) continue;
      const std::string zone = site.node().zone();
      if (site.record->purged || (!asked.empty() && zone != asked)) continue;
      zones[zone].push_back(&site);
      tenants += site.tenants.size();
    }
    map_.Detailed = tenants <= kMostTenants;
    for (auto& [name, sites] : zones) {
      add_zone(name, sites);
      for (const Site* site : sites) add_moves_from(*site->record);
    }
    return std::move(map_);
  }

 private:
  void add_zone(const std::string& name, std::vector<const Site*>& sites) {
    // Shorter names sort first, so that node-9 comes before node-10.
    std::ranges::sort(sites, {}, [](const Site* site) {
      return std::tuple(site->node().name.size(), std::string_view(site->node().name),
                        site->serial);
    });
    map_.Zones.push_back({name,
                          std::string(name_of(cluster::outlook_of(call_.cluster(), name).state)),
                          views_of(sites, [&](const Site* site) { return site_view(*site); })});
  }

  [[nodiscard]] types::MapNode site_view(const Site& site) const {
    const NodeRecord& record = *site.record;
    const auto percent = [&](auto amount) {
      return 100 * (site.held.*amount) / std::max<std::int64_t>(site.usable.*amount, 1);
    };
    const char* unless_down = record.is_unhealthy() ? "not ready" : "ready";
    types::MapNode view{.ID = record.node.id.text(),
                        .Name = record.node.name,
                        .Status = record.down_since ? "down" : unless_down,
                        .Eligible = record.eligible,
                        .Draining = record.is_draining(),
                        .CPU = percent(&model::Capacity::cpu),
                        .Memory = percent(&model::Capacity::memory_mb),
                        .Count = std::ssize(site.tenants),
                        .Taints = views_of(record.taints, std::mem_fn(&model::Taint::text))};
    std::vector<const Alloc*> tenants = map_.Detailed ? site.tenants : std::vector<const Alloc*>{};
    std::ranges::sort(tenants, {}, &Alloc::serial);
    for (const Alloc* alloc : tenants)
      add_if_readable(*alloc, {.ID = alloc->id.text(), .State = state_of(*alloc)},
                      view.Allocations);
    return view;
  }

  void add_moves_from(const NodeRecord& record) {
    if (moves_ >= kMostMoves || !has_moves(record)) return;
    for (const Ref<Alloc>& alloc : state_.allocs_on(record.node.id)) {
      const Ref<Alloc> next = alloc->next ? state_.alloc(alloc->next) : nullptr;
      const bool is_arriving = next != nullptr && next->wanted() && !next->is_ready();
      const bool stays = !record.is_draining() || record.drain->spares(*alloc);
      if (((alloc->ended() || stays) && !is_arriving) || ++moves_ > kMostMoves) continue;
      const char* unless_stopping = next == nullptr ? "waiting" : "starting";
      add_if_readable(*alloc,
                      {.AllocID = alloc->id.text(),
                       .From = alloc->node.text(),
                       .To = next == nullptr ? "" : next->node.text(),
                       .NextID = alloc->next.text(),
                       .State = alloc->wanted() || alloc->ended() ? unless_stopping : "stopping"},
                      map_.Moves);
    }
  }

  template <class View>
  void add_if_readable(const Alloc& alloc, View view, std::vector<View>& views) const {
    const model::JobKey& job = state_.job(alloc.slot.job)->key;
    if (!call_.may("read-job", job.namespace_)) return;
    view.Name = model::alloc_name(job.id, alloc.slot.group, alloc.slot.index);
    view.JobID = job.id;
    view.Namespace = job.namespace_;
    views.push_back(std::move(view));
  }

  static std::string_view state_of(const Alloc& alloc) {
    if (alloc.unknown_since) return "unknown";
    if (!alloc.wanted()) return "stopping";
    return alloc.client_status() == model::ClientStatus::kRunning ? "running" : "starting";
  }

  const Call& call_;
  const State& state_;
  types::ClusterMap map_;
  std::size_t moves_ = 0;
};

Status read_map(Call& call) {
  if (const std::string node = call.parameter("node"); !node.empty() && !Uuid::parse(node))
    return invalid("the node id {} is not a UUID", quote(node));
  const auto index_of = [&call] {
    return std::max(call.state().last_change(Topic::kNodes),
                    call.state().last_change(Topic::kAllocs));
  };
  return call.query(index_of, [&call](JsonWriter& out) {
    write_json(out, MapBuilder(call).build());
    return Status();
  });
}

}  // namespace

Routes map_routes() {
  return {{Verb::kRead, "/v1/map", read_map, needs::of_nodes("read"), Target::kLeader}};
}

}  // namespace drover::api
