#pragma once

#include <utility>
#include <variant>

namespace drover {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

// A switch over a variant. Name every alternative, so that a new one fails to compile.
template <class Variant, class... Cases>
decltype(auto) match(Variant&& variant, Cases... cases) {
  return std::visit(Overloaded<Cases...>{std::move(cases)...}, std::forward<Variant>(variant));
}

}  // namespace drover
