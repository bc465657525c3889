#pragma once

#include "base/interfaces.h"

namespace drover::os {

// The addresses of this machine's interfaces, those that are down included.
InterfaceAddresses interface_addresses();

}  // namespace drover::os
