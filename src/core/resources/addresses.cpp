// An allocation's own address, on its node's bridge or on the cluster network.
#include <map>

#include "base/subnet.h"
#include "core/resources/resource.h"

namespace drover::resources {

namespace {

// The first address of a subnet names it, the second is its gateway's, and the last is for
// broadcasts.
constexpr int kFirstHost = 2;

class Addresses final : public Resource {
 public:
  explicit Addresses(std::string_view mode) : mode_(mode) {}

  bool ask(const model::Group& group, model::Allotment& request) const override {
    if (group.network().mode != mode_) return false;
    request.addresses = {std::string(mode_)};
    return true;
  }

  // The choice is random, so that an address is seldom used again while others still remember it.
  Status choose(const model::Node& node, std::span<const Holding> held, model::Allotment& request,
                Random& random) const override {
    const std::vector<Subnet> subnets = subnets_of(node);
    if (subnets.empty()) return invalid("network: subnets in cluster_network_subnet");
    std::map<std::string_view, bool> stays;
    for (const Holding& holding : held) {
      if (!holding.allotment->addresses.empty())
        stays[holding.allotment->addresses[0]] |= holding.stays;
    }
    const std::int64_t span = supply(node);
    const std::int64_t offset = random.below(span);
    // An address that is being vacated would keep the newcomer waiting, so it is tried last.
    for (std::int64_t tried = 0; tried < 2 * span; ++tried) {
      const std::int64_t place = kFirstHost + ((offset + tried) % span);
      const auto number = static_cast<Subnet::Bits>(place);
      const bool* holder_stays = lookup(stays, subnets[0].host(number).text());
      if (holder_stays != nullptr && (tried < span || *holder_stays)) continue;
      request.addresses.clear();
      for (const Subnet& subnet : subnets) request.addresses.push_back(subnet.host(number).text());
      return {};
    }
    return invalid("network: addresses in subnet {}", subnets[0].text());
  }

  [[nodiscard]] std::size_t effort(const model::Allotment&) const override { return 64; }

  [[nodiscard]] std::int64_t supply(const model::Node& node) const override {
    const std::vector<Subnet> subnets = subnets_of(node);
    Subnet::Bits most = subnets.empty() ? 0 : model::kMostOnBridge;
    for (const Subnet& subnet : subnets) most = std::min(most, subnet.host_mask() - kFirstHost);
    return static_cast<std::int64_t>(most);
  }

  [[nodiscard]] std::int64_t amount(const model::Allotment& allotment,
                                    const model::Node& node) const override {
    if (allotment.addresses.empty()) return 0;
    const std::optional<Subnet> address = Subnet::parse(allotment.addresses[0]);
    const std::vector<Subnet> subnets = subnets_of(node);
    return !address || (!subnets.empty() && subnets[0].holds(*address)) ? 1 : 0;
  }

  [[nodiscard]] std::string conflict(const model::Allotment& newcomer,
                                     const model::Allotment& held) const override {
    const std::string address = first_address(newcomer.addresses);
    return !address.empty() && address == first_address(held.addresses) && Subnet::parse(address)
               ? "address " + address
               : "";
  }

 private:
  [[nodiscard]] std::vector<Subnet> subnets_of(const model::Node& node) const {
    std::vector<Subnet> subnets;
    for (const std::string& text :
         mode_ == model::kBridge ? node.bridge_subnets : Strings{node.cluster_subnet}) {
      if (const std::optional<Subnet> subnet = Subnet::parse(text);
          subnet && subnet->host_mask() > kFirstHost)
        subnets.push_back(*subnet);
    }
    return subnets;
  }

  std::string_view mode_;
};

}  // namespace

const Resource& bridge_addresses() {
  static const Addresses kAddresses(model::kBridge);
  return kAddresses;
}

const Resource& cluster_addresses() {
  static const Addresses kAddresses(model::kClusterNetwork);
  return kAddresses;
}

}  // namespace drover::resources
