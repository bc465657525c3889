#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace drover {

enum class Versioning : std::uint8_t {
  kLoose,   // Any number of parts, `~>`, and pre-releases only when asked for.
  kSemver,  // Semantic Versioning 2.0's order.
};

// Whether `version` meets every one of `rules`, as in ">= 1.2, < 2". Empty if they are malformed.
std::optional<bool> version_meets(std::string_view version, std::string_view rules,
                                  Versioning kind);

}  // namespace drover
