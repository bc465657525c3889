#pragma once

#include "base/text.h"
#include "model/problem.h"

namespace drover::formats {

// As in "net_admin", from any of the usual spellings.
std::string capability_name(std::string_view written);
// Linux's capabilities, in the order of their numbers.
const Strings& capability_names();
void check_capabilities(const Strings& names, std::string_view key, const model::Place& place);

}  // namespace drover::formats
