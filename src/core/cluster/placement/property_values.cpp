#include "core/cluster/placement/property_values.h"

#include "core/cluster/nodes/sites.h"
#include "core/cluster/placement/memo.h"
#include "model/constraint.h"

namespace drover::cluster {

std::shared_ptr<const PropertyValues::Column> PropertyValues::of(const std::string& target,
                                                                 const Sites& sites) {
  constexpr std::size_t kMostBytes = 64U << 20U;  // Several times what the largest job needs.
  constexpr std::size_t kBytesPerText = 64;
  if (bytes_ > kMostBytes) *this = {};
  std::shared_ptr<Column>& column = columns_[target];
  if (column == nullptr) {
    column = std::make_shared<Column>();
    bytes_ += kBytesPerText + target.size() + (sites.size() * sizeof(std::size_t));
  }
  column->by_row.resize(sites.size());
  if (column->edition == sites.edition()) return column;
  const auto number_of = [&](const NodeRecord& record) -> std::size_t {
    const std::optional<std::string> text = model::resolve(record.node, target);
    if (!text) return 0;
    const auto [entry, is_new] = column->numbers.try_emplace(*text, column->numbers.size() + 1);
    if (is_new) bytes_ += kBytesPerText + text->size();
    return entry->second;
  };
  Memo<std::size_t> numbers(sites, grain_of({.l_target = target}));
  for (Row row = 0; row < sites.size(); ++row) {
    if (sites.edition_at(row) > column->edition) column->by_row[row] = numbers.get(row, number_of);
  }
  column->edition = sites.edition();
  return column;
}

}  // namespace drover::cluster
