#pragma once

#include <optional>
#include <string>

#include "base/uuid.h"
#include "model/capacity.h"

namespace drover::model {

// A machine, as its own agent describes it.
struct Node {
  Uuid id;
  std::string name;
  std::string datacenter;
  std::string region;
  std::string node_class;
  std::string node_pool;
  std::string address;  // Where its tasks' ports are.
  StringMap attributes;
  StringMap meta;
  Strings drivers;
  Capacity total;
  Capacity reserved;
  std::string reserved_ports;  // As in "22,8000-8100".
  int min_dynamic_port = 20000;
  int max_dynamic_port = 32000;
  Duration max_kill_timeout = 30s;

  [[nodiscard]] Capacity usable() const { return total - reserved; }
  // The value of `node.*`, `attr.*` or `meta.*`, if the node has it.
  [[nodiscard]] std::optional<std::string> property(std::string_view reference) const;
  bool operator==(const Node&) const = default;
};
DESCRIBE(Node, id, name, datacenter, region, node_class, node_pool, address, attributes, meta,
         drivers, total, reserved, reserved_ports, min_dynamic_port, max_dynamic_port,
         max_kill_timeout)

constexpr int kHighestPort = 65535;

// The ports that a list such as "22,8000-8100" names; empty if it is malformed.
std::optional<std::vector<int>> parse_port_ranges(std::string_view ranges);

}  // namespace drover::model
