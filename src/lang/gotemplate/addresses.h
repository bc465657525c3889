#pragma once

#include <string>

#include "base/interfaces.h"
#include "base/result.h"

namespace drover::gotemplate {

// Renders a go-sockaddr template, such as `{{ GetPrivateIP }}`, for a machine with these addresses.
Result<std::string> fill_in_address(std::string_view text, const InterfaceAddresses& addresses);

}  // namespace drover::gotemplate
