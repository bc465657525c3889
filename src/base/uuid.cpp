#include "base/uuid.h"

#include <fmt/core.h>

#include "base/text.h"

namespace drover {
namespace {
constexpr std::string_view kZero = "00000000-0000-0000-0000-000000000000";
}  // namespace

std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.size() != kZero.size()) return std::nullopt;
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((kZero[i] == '-') != (text[i] == '-')) return std::nullopt;
    if (text[i] != '-') digits += text[i];
  }
  const auto high = parse_integer<std::uint64_t>(std::string_view(digits).substr(0, 16), 16);
  const auto low = parse_integer<std::uint64_t>(std::string_view(digits).substr(16), 16);
  if (!high || !low) return std::nullopt;
  return Uuid{*high, *low};
}

std::optional<Uuid> Uuid::first_with_prefix(std::string_view prefix) {
  if (prefix.size() > kZero.size()) return std::nullopt;
  return parse(std::string(prefix).append(kZero.substr(prefix.size())));
}

std::string Uuid::text() const {
  if (!*this) return "";
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32U, (high >> 16U) & 0xffffU,
                     high & 0xffffU, low >> 48U, low & 0xffff'ffff'ffffU);
}

}  // namespace drover
