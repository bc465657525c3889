#pragma once

#include <string_view>

#include "base/result.h"
#include "base/text.h"

namespace drover::node {

// The variables in what a template with `env = true` rendered, by Nomad's grammar. An error names
// the line, and never quotes it, since it may hold a secret.
Result<StringMap> parse_env_file(std::string_view text);

}  // namespace drover::node
