#pragma once

#include <map>

#include "base/json.h"
#include "base/text.h"
#include "lang/hcl/source.h"

namespace drover::formats {

constexpr std::size_t kMaxManifestSize = 2U << 20U;
constexpr std::size_t kMaxDocuments = 100;
constexpr std::size_t kMaxYamlDepth = 64;
// The size limit after every alias is expanded. Each value counts as its text plus 16 bytes.
constexpr std::size_t kMaxExpandedSize = 8U << 20U;

// Where a value was written, and its parts by their steps in a path.
struct Spot {
  std::size_t offset = 0;
  std::map<std::string, Spot, std::less<>> parts{};

  // The offset of the longest prefix of `path` that was written literally, and not through an
  // alias.
  [[nodiscard]] std::size_t offset_of(const Strings& path) const;
};

// A scalar is a number or a boolean only if that gives the same text back. So nothing is lost
// where text is wanted: "010", "1.10" and "no" stay as they are.
struct Document {
  Json value;
  Spot spot;
};

// Empty documents are left out. JSON is read as well.
Result<std::vector<Document>> read_yaml(const hcl::Source& source);

}  // namespace drover::formats
