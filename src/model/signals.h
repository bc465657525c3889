#pragma once

#include <optional>
#include <string_view>

#include "base/text.h"

namespace drover::model {

// The number of a signal named as in "SIGTERM", in any case.
std::optional<int> signal_number(std::string_view name);
Strings signal_names();

}  // namespace drover::model
