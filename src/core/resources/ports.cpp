// Static and dynamic ports.
#include <bitset>
#include <map>

#include "core/resources/resource.h"
#include "model/constraint.h"
#include "model/ranges.h"

namespace drover::resources {
namespace {

Result<std::string> address_for(const model::Port& port, const model::Node& node) {
  const std::string name = model::resolve(node, port.host_network).value_or("");
  if (const model::HostNetwork* network = lookup(node.host_networks, name)) return network->address;
  if (name == "default") return node.address;
  return invalid("network: host network {} for port {}",
                 quote(name.empty() ? port.host_network : name), quote(port.label));
}

// The ports of one of a node's addresses.
class PortUse {
 public:
  PortUse(const model::Node& node, const std::string& address, std::span<const Holding> held) {
    reserve(node.reserved_ports);
    for (const auto& [name, network] : node.host_networks) {
      if (network.address == address) reserve(network.reserved_ports);
    }
    busy_ = kept_;
    for (const Holding& holding : held) {
      for (const model::Port& port : holding.allotment->ports) {
        if (node.address_of(port) != address) continue;
        busy_.set(port.value);
        if (holding.stays) kept_.set(port.value);
      }
    }
  }

  Status take(model::Port& port, const model::Node& node, Random& random) {
    if (port.value != 0 && !port.ignore_collision && kept_[port.value])
      return invalid("network: reserved port collision {}={}", port.label, port.value);
    const int span = node.max_dynamic_port - node.min_dynamic_port + 1;
    const auto offset = static_cast<int>(random.below(span));
    // A port that is being vacated would keep the newcomer waiting, so it is tried last.
    for (int tried = 0; port.value == 0; ++tried) {
      if (tried >= 2 * span) return invalid("network: dynamic port selection failed");
      const int value = node.min_dynamic_port + ((offset + tried) % span);
      if (!(tried < span ? busy_ : kept_)[value]) port.value = value;
    }
    busy_.set(port.value);
    kept_.set(port.value);
    return {};
  }

 private:
  void reserve(const std::string& ranges) {
    for (const int port : model::parse_ranges(ranges).value_or(std::vector<int>{})) kept_.set(port);
  }

  std::bitset<model::kHighestPort + 1> kept_;  // The ports that will not become free.
  std::bitset<model::kHighestPort + 1> busy_;  // The ports that are in use now.
};

class Ports final : public Resource {
 public:
  [[nodiscard]] std::string missing(const model::Group& group,
                                    const FeasibilityClass& node) const override {
    for (const model::Port& port : group.ports()) {
      // A name that depends on the node is looked up only when a port is chosen.
      if (port.host_network != "default" && !contains(port.host_network, "${") &&
          std::ranges::count(node.host_networks, port.host_network) == 0)
        return fmt::format("missing host network {} for port {}", quote(port.host_network),
                           quote(port.label));
    }
    return "";
  }

  bool ask(const model::Group& group, model::Allotment& request) const override {
    request.ports = group.ports();
    return !request.ports.empty();
  }

  Status choose(const model::Node& node, std::span<const Holding> held, model::Allotment& request,
                Random& random) const override {
    std::map<std::string, PortUse> by_address;
    for (model::Port& port : request.ports) {
      if (!node.host_networks.empty() || port.host_network != "default")
        port.host_ip = TRY(address_for(port, node));
      const std::string& address = node.address_of(port);
      TRY(by_address.try_emplace(address, node, address, held)
              .first->second.take(port, node, random));
    }
    return {};
  }

  [[nodiscard]] std::size_t effort(const model::Allotment& request) const override {
    return 16 * request.ports.size();
  }

  // Only the dynamic range is counted.
  [[nodiscard]] std::int64_t supply(const model::Node& node) const override {
    return node.max_dynamic_port - node.min_dynamic_port + 1;
  }

  [[nodiscard]] std::int64_t amount(const model::Allotment& allotment,
                                    const model::Node& node) const override {
    return std::ranges::count_if(allotment.ports, [&](const model::Port& port) {
      return port.value == 0 ||
             (port.value >= node.min_dynamic_port && port.value <= node.max_dynamic_port);
    });
  }

  [[nodiscard]] bool names_an_item(const model::Allotment& request) const override {
    return std::ranges::any_of(request.ports, &model::Port::value);
  }

  [[nodiscard]] std::string conflict(const model::Allotment& newcomer,
                                     const model::Allotment& held) const override {
    const auto port = std::ranges::find_first_of(newcomer.ports, held.ports, model::collide);
    return port == newcomer.ports.end() ? "" : fmt::format("port {}", port->value);
  }
};

}  // namespace

const Resource& ports() {
  static const Ports kPorts;
  return kPorts;
}

}  // namespace drover::resources
