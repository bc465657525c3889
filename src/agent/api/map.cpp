// /v1/map: zones, nodes and what is on them, in few enough bytes to draw ten thousand.

#include <algorithm>

#include "agent/api/routes.h"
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
  MapBuilder(const Call& call, JsonWriter& out) : call_(call), state_(call.state()), out_(out) {}

  void write_map() {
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
    is_detailed_ = tenants <= kMostTenants;
    out_.field("Detailed", is_detailed_);
    out_.key("Zones").array([&] {
      for (auto& [name, sites] : zones) write_zone_of(name, sites);
    });
    out_.key("Moves").array(zones, [&](const auto& zone) {
      for (const Site* site : zone.second) write_moves_from(*site->record);
    });
  }

 private:
  void write_zone_of(const std::string& name, std::vector<const Site*>& sites) {
    // So node-9 comes before node-10.
    std::ranges::sort(sites, {}, [](const Site* site) {
      return std::tuple(site->node().name.size(), std::string_view(site->node().name),
                        site->serial);
    });
    out_.object([&] {
      out_.field("Name", name)
          .field("State", name_of(cluster::outlook_of(call_.cluster(), name).state));
      out_.key("Nodes").array(sites,
                              [&](const Site* site) { out_.object([&] { write_site(*site); }); });
    });
  }

  void write_site(const Site& site) {
    const NodeRecord& record = *site.record;
    const auto percent = [&](auto amount) {
      return 100 * (site.held.*amount) / std::max<std::int64_t>(site.usable.*amount, 1);
    };
    const char* unless_down = record.is_unhealthy() ? "not ready" : "ready";
    out_.field("ID", record.node.id)
        .field("Name", record.node.name)
        .field("Status", record.down_since ? "down" : unless_down)
        .field("Eligible", record.eligible)
        .field("Draining", record.is_draining())
        .field("CPU", percent(&model::Capacity::cpu))
        .field("Memory", percent(&model::Capacity::memory_mb))
        .field("Count", site.tenants.size());
    out_.key("Taints").array(record.taints,
                             [&](const model::Taint& taint) { out_.value(taint.text()); });
    std::vector<const Alloc*> tenants = is_detailed_ ? site.tenants : std::vector<const Alloc*>{};
    std::ranges::sort(tenants, {}, &Alloc::serial);
    out_.key("Allocations").array(tenants, [&](const Alloc* alloc) {
      write_if_readable(*alloc,
                        [&] { out_.field("ID", alloc->id).field("State", state_of(*alloc)); });
    });
  }

  void write_moves_from(const NodeRecord& record) {
    if (moves_ >= kMostMoves || !has_moves(record)) return;
    for (const Ref<Alloc>& alloc : state_.allocs_on(record.node.id)) {
      const Ref<Alloc> next = alloc->next ? state_.alloc(alloc->next) : nullptr;
      const bool is_arriving = next != nullptr && next->wanted() && !next->is_ready();
      const bool stays = !record.is_draining() || record.drain->spares(*alloc);
      if (((alloc->ended() || stays) && !is_arriving) || ++moves_ > kMostMoves) continue;
      const char* unless_stopping = next == nullptr ? "waiting" : "starting";
      write_if_readable(*alloc, [&] {
        out_.field("AllocID", alloc->id)
            .field("From", alloc->node)
            .field("To", next == nullptr ? Uuid{} : next->node)
            .field("NextID", alloc->next)
            .field("State", alloc->wanted() || alloc->ended() ? unless_stopping : "stopping");
      });
    }
  }

  void write_if_readable(const Alloc& alloc, auto write_more) {
    const model::JobKey& job = state_.job(alloc.slot.job)->key;
    if (!call_.may("read-job", job.namespace_)) return;
    out_.object([&] {
      out_.field("Name", model::alloc_name(job.id, alloc.slot.group, alloc.slot.index))
          .field("JobID", job.id)
          .field("Namespace", job.namespace_);
      write_more();
    });
  }

  static std::string_view state_of(const Alloc& alloc) {
    if (alloc.unknown_since) return "unknown";
    if (!alloc.wanted()) return "stopping";
    return alloc.client_status() == model::ClientStatus::kRunning ? "running" : "starting";
  }

  const Call& call_;
  const State& state_;
  JsonWriter& out_;
  bool is_detailed_ = false;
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
    out.object([&] { MapBuilder(call, out).write_map(); });
    return Status();
  });
}

}  // namespace

Routes map_routes() {
  return {{Verb::kRead, "/v1/map", read_map, needs::of_nodes("read"), Target::kLeader}};
}

}  // namespace drover::api
