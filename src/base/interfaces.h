#pragma once

#include <string>
#include <vector>

#include "base/text.h"

namespace drover {

// One address of one network interface.
struct InterfaceAddress {
  std::string interface;
  std::string address;  // As inet_ntop() writes it.
  int prefix_length = 0;
  Strings flags{};  // Go's names: up, broadcast, loopback, pointtopoint, multicast and running.
  bool has_default_route = false;
};
// In the kernel's order of interfaces.
using InterfaceAddresses = std::vector<InterfaceAddress>;

}  // namespace drover
