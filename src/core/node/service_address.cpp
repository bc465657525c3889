#include "core/node/service_address.h"

#include "base/subnet.h"
#include "core/node/environment.h"
#include "formats/drivers/registry.h"

namespace drover::node {

ServiceAddresses::ServiceAddresses(const model::Offer& offer, const model::Group& group,
                                   const Alloc& alloc, const model::Node& node,
                                   std::string given_address)
    : service_(*offer.service),
      network_(group.network()),
      alloc_(alloc),
      node_(node),
      task_(alloc.find_task(offer.task)),
      addressing_(task_ == nullptr ? formats::Addressing{}
                                   : formats::addressing_of(*group.find_task(offer.task), group)),
      given_address_(std::move(given_address)) {}

std::string_view ServiceAddresses::mode_for_auto() const {
  if (addressing_.is_advertised) return "driver";
  return network_.mode == model::kClusterNetwork ? "alloc" : "host";
}

Destination ServiceAddresses::of_service() {
  if (!given_address_.empty()) return {given_address_, find("host", service_.port_label).port};
  const std::string& mode = service_.address_mode;
  return find(mode.empty() || mode == "auto" ? mode_for_auto() : mode, service_.port_label);
}

// As in Nomad, a check does not follow its service's mode. Only the cluster network has no need of
// the node's ports.
Destination ServiceAddresses::of_check(const model::Check& check) {
  const std::string& label = check.port_label.empty() ? service_.port_label : check.port_label;
  if (!check.address_mode.empty() && check.address_mode != "auto")
    return find(check.address_mode, label);
  if (!given_address_.empty()) return {given_address_, find("host", label).port};
  return find(network_.mode == model::kClusterNetwork ? "alloc" : "host", label);
}

Destination ServiceAddresses::find(std::string_view mode, const std::string& label) {
  const std::vector<model::Port>& ports = alloc_.assignment.allotment.ports;
  const auto named = std::ranges::find(ports, label, &model::Port::label);
  const model::Port port =
      named != ports.end() ? *named : model::Port{.value = parse_integer<int>(label).value_or(0)};
  if (mode == "driver" && addressing_.has_own_address) {
    awaits_driver_ = !task_->driver_addresses;
    const Strings given = task_->driver_addresses.value_or(Strings{});
    const std::string address = first_address(given, !addressing_.prefers_ipv6);
    if (awaits_driver_ || !given.empty())
      return {address.empty() ? first_address(given) : address,
              parse_integer<int>(inner_port(port, addressing_.inner_ports)).value_or(0)};
  }
  if (mode == "host" || !network_.has_namespace() || network_.mode == model::kNoNetwork)
    return {node_.address_of(port), port.value};
  const std::string address = first_address(alloc_.addresses, mode != "alloc_ipv6");
  return {address.empty() ? first_address(alloc_.addresses) : address, port.inner()};
}

}  // namespace drover::node
