#pragma once

#include <optional>
#include <string>

#include "base/text.h"

namespace drover::formats {

// Nomad reads each text in a driver's `config` as an HCL template once more, on the node. This is
// that reading, with variables such as "HOME" and properties such as "attr.cpu.arch". Empty if it
// fails.
std::optional<std::string> evaluate_config_text(std::string_view text, const StringMap& variables,
                                                const StringMap& properties);

}  // namespace drover::formats
