// What go-sockaddr's templates can ask of an address.
#pragma once

#include <vector>

#include "base/interfaces.h"
#include "base/subnet.h"

namespace drover::gotemplate {

struct OwnAddress {
  Subnet subnet;
  InterfaceAddress link;
};
using OwnAddresses = std::vector<OwnAddress>;

// Each of these throws a Mistake for a word that it does not know.
std::string attribute_of(const OwnAddress& own, std::string_view name);
// `selector` is as in "name", and `wanted` as in "^eth". Bars part the alternatives.
bool is_selected(const OwnAddress& own, std::string_view selector, const std::string& wanted);
// `keys` are as in "default,-size".
void sort_addresses(OwnAddresses& addresses, std::string_view keys);
// `operation` is "address", "network" or "mask".
Subnet moved(Subnet subnet, std::string_view operation, std::string_view amount);

}  // namespace drover::gotemplate
