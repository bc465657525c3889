#include <set>
#include <unordered_map>

#include "core/cluster/kernel/state.h"

namespace drover::cluster {

Status check_references(const std::vector<Record>& records) {
  std::unordered_map<Serial, std::size_t> kinds;
  std::set<Uuid> nodes;
  for (const Record& record : records) {
    if (const auto* node = std::get_if<Ref<NodeRecord>>(&record)) nodes.insert((*node)->node.id);
    // No record refers to an allocation, and allocations are most of the records.
    if (record.index() != kKindOf<Alloc>) kinds[serial_of(record)] = record.index();
  }
  for (const Record& record : records) {
    const Links links = std::visit([](const auto& held) { return links_of(*held); }, record);
    for (const Reference& needed :
         {reference_to<JobRecord>(links.job), links.others[0], links.others[1]}) {
      const std::size_t* kind = lookup(kinds, needed.serial);
      if (needed.serial != 0 && (kind == nullptr || *kind != needed.kind))
        return invalid("the store is damaged: row {} needs row {}, which is missing",
                       serial_of(record), needed.serial);
    }
    if (links.node && !nodes.contains(links.node))
      return invalid("the store is damaged: row {} needs the row of node {}, which is missing",
                     serial_of(record), links.node.text());
  }
  return {};
}

}  // namespace drover::cluster
