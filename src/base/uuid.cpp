#include "base/uuid.h"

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
  std::string text(kZero);
  unsigned digits = 0;
  for (char& c : text) {
    if (c == '-') continue;
    c = "0123456789abcdef"[((digits < 16 ? high : low) >> (60 - (4 * (digits % 16)))) & 0xfU];
    ++digits;
  }
  return text;
}

}  // namespace drover
