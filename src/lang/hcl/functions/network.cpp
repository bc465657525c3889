#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>

#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

__extension__ using Address = unsigned __int128;

Address low_bits(std::int64_t count) {
  return count >= 128 ? ~Address{0} : (Address{1} << static_cast<unsigned>(count)) - 1;
}

struct Network {
  int width;  // 32 or 128.
  std::int64_t length;
  Address first;

  [[nodiscard]] Address host_mask() const { return low_bits(width - length); }
  [[nodiscard]] std::string cidr() const { return fmt::format("{}/{}", text(first), length); }

  [[nodiscard]] std::string text(Address address) const {
    std::array<unsigned char, 16> bytes{};
    for (int i = width / 8; i-- > 0; address >>= 8U)
      bytes.at(i) = static_cast<unsigned char>(address);
    std::array<char, INET6_ADDRSTRLEN> buffer{};
    return inet_ntop(width == 32 ? AF_INET : AF_INET6, bytes.data(), buffer.data(), buffer.size());
  }

  [[nodiscard]] Network extended(std::int64_t bits) const {
    if (bits >= 0 && bits <= width - length) return {width, length + bits, first};
    throw BadValue(fmt::format("a prefix of {} cannot be extended by {} bits", length, bits));
  }
};

Network read_network(const Value& value) {
  const Strings parts = split(value.string(), "/");
  Network network{contains(parts[0], ":") ? 128 : 32, parse_integer<int>(parts.back()).value_or(-1),
                  0};
  std::array<unsigned char, 16> bytes{};
  if (parts.size() != 2 || network.length < 0 || network.length > network.width ||
      inet_pton(network.width == 32 ? AF_INET : AF_INET6, parts[0].c_str(), bytes.data()) != 1) {
    throw BadValue(quote(value.string()) + " is not in CIDR notation");
  }
  for (int i = 0; i < network.width / 8; ++i) network.first = network.first << 8U | bytes.at(i);
  network.first &= ~network.host_mask();
  return network;
}

Value host(Arguments args) {
  const Network network = read_network(args[0]);
  const std::int64_t number = args[1].integer();  // Negative numbers count from the end.
  const auto offset = static_cast<Address>(number);
  if ((number < 0 ? ~offset : offset) > network.host_mask()) {
    throw BadValue(fmt::format("{} has no host numbered {}", network.cidr(), number));
  }
  return network.text(network.first | (offset & network.host_mask()));
}

Value netmask(Arguments args) {
  const Network network = read_network(args[0]);
  return network.text(~network.host_mask());
}

Value subnet(Arguments args) {
  Network result = read_network(args[0]).extended(args[1].integer());
  const std::int64_t number = args[2].integer();
  if (number < 0 || static_cast<Address>(number) > low_bits(args[1].integer())) {
    throw BadValue(fmt::format("there is no subnet numbered {}", number));
  }
  result.first += static_cast<Address>(number) * (result.host_mask() + 1);
  return result.cidr();
}

Value subnets(Arguments args) {
  const Network whole = read_network(args[0]);
  Strings results;
  Address used = 0;
  for (const Value& bits : args.subspan(1)) {
    Network next = whole.extended(bits.integer());
    const Address offset = (used + next.host_mask()) & ~next.host_mask();
    if (bits.integer() == 0 || offset > whole.host_mask()) {
      throw BadValue(whole.cidr() + " has no room for another subnet of that size");
    }
    next.first += offset;
    used = offset + next.host_mask() + 1;
    results.push_back(next.cidr());
  }
  return list_of(results);
}

}  // namespace

void add_network_functions(Functions& functions) {
  functions.insert({{"cidrhost", {2, 2, host}},
                    {"cidrnetmask", {1, 1, netmask}},
                    {"cidrsubnet", {3, 3, subnet}},
                    {"cidrsubnets", {1, Function::kAnyNumber, subnets}}});
}

}  // namespace drover::hcl
