#pragma once

#include <string>

namespace drover {

// Free-form JSON, held as text with sorted keys so that equal values compare equal.
struct RawJson {
  std::string text = "null";
  bool operator==(const RawJson&) const = default;
};

}  // namespace drover
