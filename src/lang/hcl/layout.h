#pragma once

#include <string>

#include "base/result.h"

namespace drover::hcl {

// The file in HCL's canonical layout. Only the spaces between its tokens change. The error is that
// of a file that does not parse.
Result<std::string> canonical_layout(const std::string& name, std::string_view text);

}  // namespace drover::hcl
