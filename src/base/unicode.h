#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/text.h"

namespace drover {

constexpr char32_t kReplacementCharacter = 0xfffd;

struct CodePoint {
  char32_t value;    // kReplacementCharacter for a malformed byte.
  std::size_t size;  // In bytes; at least 1.
  [[nodiscard]] bool malformed() const { return value == kReplacementCharacter && size == 1; }
};

// Requires: `text` is not empty.
CodePoint first_code_point(std::string_view text);
std::u32string decode_utf8(std::string_view text);
std::string encode_utf8(std::u32string_view text);
// The offset of the first malformed byte, or npos.
std::size_t find_malformed_utf8(std::string_view text);

std::string normalize_nfc(std::string text);
// What a reader would call characters: extended grapheme clusters.
Strings graphemes(std::string_view text);

bool is_space(char32_t c);
bool is_letter(char32_t c);
bool is_mark_or_digit(char32_t c);
char32_t to_upper(char32_t c);
char32_t to_lower(char32_t c);
std::string_view trim_leading_space(std::string_view text);
std::string_view trim_trailing_space(std::string_view text);
std::string_view trim_spaces(std::string_view text);

std::string map_code_points(std::string_view text, char32_t (*change)(char32_t));
Strings split_code_points(std::string_view text);
// Removes the code points that are in `cut` from both ends of `text`.
std::string trim_code_points(std::string_view text, std::string_view cut);

}  // namespace drover
