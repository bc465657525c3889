#include "model/node.h"

namespace drover::model {

std::optional<std::string> Node::property(std::string_view reference) const {
  if (reference == "node.unique.id") return id.text();
  if (reference == "node.unique.name") return name;
  if (reference == "node.datacenter") return datacenter;
  if (reference == "node.region") return region;
  if (reference == "node.class") return node_class;
  if (reference == "node.pool") return node_pool;
  const std::string* value = nullptr;
  if (reference.starts_with("attr.")) value = lookup(attributes, reference.substr(5));
  if (reference.starts_with("meta.")) value = lookup(meta, reference.substr(5));
  return value == nullptr ? std::nullopt : std::optional(*value);
}

std::optional<std::vector<int>> parse_port_ranges(std::string_view ranges) {
  std::vector<int> ports;
  if (trim(ranges).empty()) return ports;
  for (const std::string& range : split(ranges, ",")) {
    const Strings ends = split(range, "-");
    const int first = parse_integer<int>(trim(ends.front())).value_or(0);
    const int last = parse_integer<int>(trim(ends.back())).value_or(0);
    if (ends.size() > 2 || first < 1 || last < first || last > kHighestPort) return std::nullopt;
    for (int port = first; port <= last; ++port) ports.push_back(port);
  }
  return ports;
}

}  // namespace drover::model
