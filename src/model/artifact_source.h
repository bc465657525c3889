#pragma once

#include "base/result.h"
#include "model/storage.h"

namespace drover::model {

// An artifact's source, with its shorthands written out.
struct Source {
  enum class Kind : std::uint8_t { kHttp, kGit, kFile, kS3, kGcs };
  Kind kind = Kind::kHttp;
  std::string address;  // With the part of its query that is meant for the server.
  std::string folder;   // What followed "//".
  StringMap options;    // The download options, from the source's query and the `artifact` block.

  [[nodiscard]] bool is_in_bucket() const { return kind == Kind::kS3 || kind == Kind::kGcs; }
};
Result<Source> parse_source(const Artifact& artifact);
// The type that a file's name says, as in "tar.gz"; empty if none.
std::string archive_type(std::string_view name);
// For messages: with no password and no query, which may hold a signature.
std::string public_name(std::string_view source);

}  // namespace drover::model
