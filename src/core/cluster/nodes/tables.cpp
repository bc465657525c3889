#include "core/cluster/nodes/tables.h"

#include <boost/multi_index/global_fun.hpp>

#include "core/cluster/kernel/indexed.h"

namespace drover::cluster {
namespace {

Uuid id_of(const NodeRecord& record) { return record.node.id; }

auto essence(const Site& site) {
  return std::tuple(site.record, site.open, site.troubled, site.usable, site.held, site.wanted,
                    site.max_kill_timeout, site.priorities,
                    std::set(site.tenants.begin(), site.tenants.end()));
}

// Checks that two numberings of kinds group the same nodes, even if the numbers differ.
class Pairing {
 public:
  bool holds(std::size_t one, std::size_t other) {
    return forth_.emplace(one, other).first->second == other &&
           back_.emplace(other, one).first->second == one;
  }

 private:
  std::map<std::size_t, std::size_t> forth_;
  std::map<std::size_t, std::size_t> back_;
};

}  // namespace

struct NodeTables::Rows {
  Indexed<NodeRecord, boost::multi_index::global_fun<const NodeRecord&, Uuid, &id_of>> nodes;
  Indexed<Zone, By<&Zone::name>> brakes;
  Zones zones;
  Sites sites;
};

NodeTables::NodeTables() : rows_(make_opaque<Rows>()) {}

Table<NodeRecord>& NodeTables::table(Of<NodeRecord>) const { return rows_->nodes; }
Table<Zone>& NodeTables::table(Of<Zone>) const { return rows_->brakes; }

void NodeTables::index(const Ref<NodeRecord>& before, const Ref<NodeRecord>& after, Topics&) {
  if (before != nullptr) rows_->zones.count(*before, -1);
  if (after == nullptr) {
    rows_->sites.erase(before->node.id);
    return;
  }
  rows_->zones.count(*after, 1);
  rows_->sites.put(after);
}

void NodeTables::index(const Ref<Alloc>& before, const Ref<Alloc>& after, Topics&) {
  if (before != nullptr && !before->ended()) rows_->sites.at(before->node).remove(*before);
  if (after != nullptr && !after->ended()) rows_->sites.at(after->node).add(*after);
}

Status NodeTables::compare(const NodeTables& rebuilt) const {
  if (zones() != rebuilt.zones())
    return invalid("the zones' queues and counts differ from the nodes' records");
  if (sites().size() != rebuilt.sites().size())
    return invalid("there are not as many sites as nodes");
  Pairing kinds;
  Pairing classes;
  for (Row row = 0; row < sites().size(); ++row) {
    const Site& site = sites()[row];
    const Site& fresh = rebuilt.sites().of(site.node().id);
    if (sites().row_of(site.node().id) != row || essence(site) != essence(fresh) ||
        !kinds.holds(site.kind, fresh.kind) ||
        !classes.holds(site.feasibility_class, fresh.feasibility_class))
      return invalid("the site of node {} differs from its records", quote(site.node().name));
  }
  return {};
}

Ref<NodeRecord> NodeTables::node(Uuid id) const {
  const std::optional<Row> row = sites().find(id);
  return row ? sites()[*row].record : nullptr;
}

void NodeTables::scan_nodes(Uuid from, const Visitor<NodeRecord>& visit) const {
  scan(rows_->nodes, from, visit);
}

const Sites& NodeTables::sites() const { return rows_->sites; }

const Zones& NodeTables::zones() const { return rows_->zones; }

Ref<Zone> NodeTables::brake(const std::string& zone) const { return find_in(rows_->brakes, zone); }

Refs<Zone> NodeTables::brakes() const { return {rows_->brakes.begin(), rows_->brakes.end()}; }

void NodeTables::set_connected(Uuid node, bool connected) {
  rows_->sites.at(node).connected = connected;
}

}  // namespace drover::cluster
