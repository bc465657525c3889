#pragma once

#include "lang/hcl/syntax.h"

namespace drover::hcl {

constexpr int kMaxNesting = 128;
constexpr std::size_t kMaxSyntaxNodes = 500'000;

enum class Dialect : std::uint8_t {
  kNative,
  // Agent configuration: quoted keys, commas or spaces between items, and `${` as plain text.
  kLegacy,
};

// Both throw a Diagnostic for the first mistake. A file that is one JSON object is read as a
// body of arguments.
Body parse_file(const Source& source, Dialect dialect = Dialect::kNative);
Expression parse_expression(const Source& source);

}  // namespace drover::hcl
