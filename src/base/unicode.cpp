#include "base/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <set>

namespace drover {
namespace {

const utf8proc_uint8_t* bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

utf8proc_int32_t number(char32_t c) { return static_cast<utf8proc_int32_t>(c); }

bool in_categories(char32_t c, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(number(c));
  return category >= first && category <= last;
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  utf8proc_int32_t value = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(bytes(text), std::ssize(text), &value);
  if (size <= 0) return {kReplacementCharacter, 1};
  return {static_cast<char32_t>(value), static_cast<std::size_t>(size)};
}

std::u32string decode_utf8(std::string_view text) {
  std::u32string result;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    result += point.value;
    text.remove_prefix(point.size);
  }
  return result;
}

std::string encode_utf8(std::u32string_view text) {
  std::string result;
  for (const char32_t c : text) {
    std::array<utf8proc_uint8_t, 4> buffer{};
    const utf8proc_ssize_t size = utf8proc_encode_char(number(c), buffer.data());
    result.append(buffer.begin(), buffer.begin() + size);
  }
  return result;
}

std::size_t find_malformed_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint point = first_code_point(text.substr(at));
    if (point.malformed()) return at;
    at += point.size;
  }
  return std::string_view::npos;
}

std::string normalize_nfc(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  utf8proc_uint8_t* output = nullptr;
  const auto options = static_cast<utf8proc_option_t>(  // NOLINT(*EnumCastOutOfRange): flags.
      UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const utf8proc_ssize_t size = utf8proc_map(bytes(text), std::ssize(text), &output, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(output, &std::free);
  return size < 0 ? text : std::string(output, output + size);
}

Strings graphemes(std::string_view text) {
  Strings clusters;
  utf8proc_int32_t state = 0;
  char32_t previous = 0;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    if (clusters.empty() ||
        utf8proc_grapheme_break_stateful(number(previous), number(point.value), &state)) {
      clusters.emplace_back();
    }
    clusters.back() += text.substr(0, point.size);
    text.remove_prefix(point.size);
    previous = point.value;
  }
  return clusters;
}

bool is_space(char32_t c) {
  return (c >= '\t' && c <= '\r') || c == 0x85 ||
         in_categories(c, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool is_letter(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }

bool is_mark_or_digit(char32_t c) {
  return in_categories(c, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_NL);
}

char32_t to_upper(char32_t c) {
  // Unicode's simple mapping leaves the sharp s alone; utf8proc does not.
  return c == 0xdf ? c : static_cast<char32_t>(utf8proc_toupper(number(c)));
}

char32_t to_lower(char32_t c) { return static_cast<char32_t>(utf8proc_tolower(number(c))); }

std::string_view trim_leading_space(std::string_view text) {
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    if (!is_space(point.value)) break;
    text.remove_prefix(point.size);
  }
  return text;
}

std::string_view trim_trailing_space(std::string_view text) {
  std::size_t keep = 0;
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint point = first_code_point(text.substr(at));
    at += point.size;
    if (!is_space(point.value)) keep = at;
  }
  return text.substr(0, keep);
}

std::string_view trim_spaces(std::string_view text) {
  return trim_trailing_space(trim_leading_space(text));
}

std::string map_code_points(std::string_view text, char32_t (*change)(char32_t)) {
  std::u32string points = decode_utf8(text);
  std::ranges::transform(points, points.begin(), change);
  return encode_utf8(points);
}

Strings split_code_points(std::string_view text) {
  Strings parts;
  for (const char32_t point : decode_utf8(text)) parts.push_back(encode_utf8({&point, 1}));
  return parts;
}

std::string trim_code_points(std::string_view text, std::string_view cut) {
  const std::u32string listed = decode_utf8(cut);
  const std::set<char32_t> unwanted(listed.begin(), listed.end());
  std::u32string points = decode_utf8(text);
  while (!points.empty() && unwanted.contains(points.back())) points.pop_back();
  points.erase(points.begin(),
               std::ranges::find_if(points, [&](char32_t c) { return !unwanted.contains(c); }));
  return encode_utf8(points);
}

}  // namespace drover
