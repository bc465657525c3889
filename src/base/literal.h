#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace drover {

// A string literal that can be a template's argument.
template <std::size_t Size>
struct Literal {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is made from a literal.
  constexpr Literal(const char (&literal)[Size]) { std::ranges::copy(literal, text.begin()); }
  std::array<char, Size> text{};
};

}  // namespace drover
