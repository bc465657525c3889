// Static and dynamic ports.
#include <bitset>

#include "core/resources/resource.h"
#include "model/ranges.h"

namespace drover::resources {
namespace {

class Ports final : public Resource {
 public:
  [[nodiscard]] std::string missing(const model::Group& group,
                                    const FeasibilityClass&) const override {
    for (const model::Port& port : group.ports()) {
      if (port.host_network != "default")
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
    std::bitset<model::kHighestPort + 1> kept;  // The ports that will not become free.
    for (const int port : model::parse_ranges(node.reserved_ports).value_or(std::vector<int>{}))
      kept.set(port);
    auto busy = kept;  // The ports that are in use now.
    for (const Holding& holding : held) {
      for (const model::Port& port : holding.allotment->ports) {
        busy.set(port.value);
        if (holding.stays) kept.set(port.value);
      }
    }
    const int span = node.max_dynamic_port - node.min_dynamic_port + 1;
    for (model::Port& port : request.ports) {
      if (port.value != 0 && !port.ignore_collision && kept[port.value])
        return invalid("network: reserved port collision {}={}", port.label, port.value);
      const auto offset = static_cast<int>(random.below(span));
      // A port that is being vacated would keep the newcomer waiting, so it is tried last.
      for (int tried = 0; port.value == 0; ++tried) {
        if (tried >= 2 * span) return invalid("network: dynamic port selection failed");
        const int value = node.min_dynamic_port + ((offset + tried) % span);
        if (!(tried < span ? busy : kept)[value]) port.value = value;
      }
      busy.set(port.value);
      kept.set(port.value);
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
