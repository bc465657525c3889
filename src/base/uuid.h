#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/random.h"

namespace drover {

// Sorts as its text does, so a prefix is a range. All zeros means "none".
struct Uuid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static Uuid generate(Random& random) { return {random.next(), random.next()}; }
  static std::optional<Uuid> parse(std::string_view text);
  // The first id that begins with `prefix`; empty if no id can.
  static std::optional<Uuid> first_with_prefix(std::string_view prefix);

  [[nodiscard]] std::string text() const;  // Empty for "none".
  [[nodiscard]] std::string short_text() const { return text().substr(0, 8); }
  explicit operator bool() const { return high != 0 || low != 0; }
  auto operator<=>(const Uuid&) const = default;
};

// Use this only for tables that are never iterated, so that hash order cannot affect any output.
struct UuidHash {
  std::size_t operator()(Uuid id) const { return id.high ^ id.low; }
};

}  // namespace drover
