#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "base/result.h"

namespace drover::cli {

// From now on, print_json() prints through this Go template.
Status use_output_template(const std::string& text);
// Empty if no template is in use.
std::optional<Result<std::string>> through_output_template(const Json& json);

}  // namespace drover::cli
