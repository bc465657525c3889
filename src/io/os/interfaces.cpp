#include "io/os/interfaces.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "io/os/files.h"

namespace drover::os {

namespace {

// The first that has a default IPv4 route through a gateway.
std::string interface_of_default_route() {
  for (const std::string& line : split(read_file("/proc/net/route").value_or(""), "\n")) {
    const Strings fields = split(line, "\t");
    if (fields.size() > 7 && fields[1] == "00000000" && fields[2] != "00000000" &&
        fields[7] == "00000000")
      return fields[0];
  }
  return "";
}

int prefix_length_of(const sockaddr& mask) {
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  if (mask.sa_family == AF_INET) {
    std::memcpy(bytes.data(), &reinterpret_cast<const sockaddr_in&>(mask).sin_addr,
                sizeof(in_addr));
  } else {
    std::memcpy(bytes.data(), &reinterpret_cast<const sockaddr_in6&>(mask).sin6_addr,
                sizeof(in6_addr));
  }
  int length = 0;
  for (const unsigned char byte : bytes) length += std::popcount(byte);
  return length;
}

Strings names_of_flags(unsigned flags) {
  Strings names;
  for (const auto& [flag, name] : {std::pair<unsigned, const char*>(IFF_UP, "up"),
                                   {IFF_BROADCAST, "broadcast"},
                                   {IFF_LOOPBACK, "loopback"},
                                   {IFF_POINTOPOINT, "pointtopoint"},
                                   {IFF_MULTICAST, "multicast"},
                                   {IFF_RUNNING, "running"}}) {
    if ((flags & flag) != 0) names.emplace_back(name);
  }
  return names;
}

}  // namespace

InterfaceAddresses interface_addresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  const std::string routed = interface_of_default_route();
  std::multimap<unsigned, InterfaceAddress> by_index;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    std::array<char, NI_MAXHOST> host{};
    if (each->ifa_addr == nullptr || each->ifa_netmask == nullptr ||
        getnameinfo(each->ifa_addr, sizeof(sockaddr_in6), host.data(), host.size(), nullptr, 0,
                    NI_NUMERICHOST) != 0)
      continue;
    const std::string name =
        split(each->ifa_name, ":")[0];  // An address may have a label of its own.
    by_index.emplace(
        if_nametoindex(name.c_str()),
        InterfaceAddress{name, split(host.data(), "%")[0], prefix_length_of(*each->ifa_netmask),
                         names_of_flags(each->ifa_flags), name == routed});
  }
  freeifaddrs(first);
  InterfaceAddresses addresses;
  for (auto& [index, address] : by_index) addresses.push_back(std::move(address));
  return addresses;
}

}  // namespace drover::os
