#pragma once

#include "base/text.h"
#include "model/problem.h"

namespace drover::formats {

// Normalizes any usual spelling of a capability to the form "net_admin".
std::string capability_name(std::string_view written);
// Linux's capabilities, in the order of their numbers.
const Strings& capability_names();
void check_capabilities(const Strings& names, std::string_view key, const model::Place& place);

}  // namespace drover::formats
