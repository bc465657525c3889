#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "base/uuid.h"
#include "model/capacity.h"
#include "model/ranges.h"
#include "model/taint.h"

namespace drover::model {

// What an agent senses of its machine's health.
struct Conditions {
  std::string unfit;  // Why the node cannot run work; empty if it can.
  bool memory_pressure = false;
  bool disk_pressure = false;
  // By driver, why it cannot work for now. silence: an unhealthy driver blocks new placements, and
  // stops no running task.
  StringMap ailing_drivers{};
  std::string notice_trouble{};  // Why it cannot read its cloud's termination notices.
  // By each mode of network that it has, why that cannot be used now. Empty if it can. Like a
  // driver's, such trouble only keeps newcomers away.
  StringMap networks{};
  bool operator==(const Conditions&) const = default;
};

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
  std::vector<int> cores;      // The cores that a task may reserve exclusively.
  int mhz_per_core = 0;
  int min_dynamic_port = 20000;
  int max_dynamic_port = 32000;
  Duration max_kill_timeout = 30s;
  std::vector<Taint> taints;  // Only the taints from the agent's configuration.
  Conditions conditions;
  HostVolumes host_volumes;
  Strings features{};  // See model/features.h.
  std::map<std::string, HostNetwork, std::less<>> host_networks{};
  Strings bridge_subnets{};      // IPv4, and perhaps IPv6.
  std::string cluster_subnet{};  // Only a server sets this.

  [[nodiscard]] std::string zone() const;
  [[nodiscard]] const std::string& address_of(const Port& port) const {
    return port.host_ip.empty() ? address : port.host_ip;
  }

  [[nodiscard]] Capacity usable() const { return total - reserved; }
  // The value of `node.*`, `attr.*` or `meta.*`, if the node has it.
  [[nodiscard]] std::optional<std::string> property(std::string_view reference) const;
  [[nodiscard]] StringMap properties() const;
  bool operator==(const Node&) const = default;
};

// For namespaces and node pools.
Status check_scope_name(std::string_view name);
// Whether a server can work with this description.
Status check_node(const Node& node);

}  // namespace drover::model
