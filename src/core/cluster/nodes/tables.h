#pragma once

#include "core/cluster/kernel/table.h"
#include "core/cluster/nodes/sites.h"
#include "core/cluster/nodes/zones.h"

namespace drover::cluster {

// Nodes and their zones, with what each node's allocations take of it.
class NodeTables {
 public:
  [[nodiscard]] Ref<NodeRecord> node(Uuid id) const;  // Purged ones too.
  void scan_nodes(Uuid from, const Visitor<NodeRecord>& visit) const;
  [[nodiscard]] const Sites& sites() const;
  [[nodiscard]] const Zones& zones() const;
  [[nodiscard]] Ref<Zone> brake(const std::string& zone) const;
  [[nodiscard]] Refs<Zone> brakes() const;
  // The connection state is not stored, since it only affects the node's rank.
  void set_connected(Uuid node, bool connected);

 protected:
  NodeTables();
  [[nodiscard]] Table<NodeRecord>& table(Of<NodeRecord>) const;
  [[nodiscard]] Table<Zone>& table(Of<Zone>) const;
  void index(const Ref<NodeRecord>& before, const Ref<NodeRecord>& after, Topics&);
  void index(const Ref<Alloc>& before, const Ref<Alloc>& after, Topics&);
  [[nodiscard]] Status compare(const NodeTables& rebuilt) const;

 private:
  struct Rows;
  Opaque<Rows> rows_;
};

}  // namespace drover::cluster
