#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/check.h"

namespace drover {
namespace {

char lower(char c) { return static_cast<char>(std::tolower(static_cast<unsigned char>(c))); }
char upper(char c) { return static_cast<char>(std::toupper(static_cast<unsigned char>(c))); }

// Levenshtein's distance, with a swap of neighbours counted as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older;
  std::vector<std::size_t> above;
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

Strings split(std::string_view text, std::string_view separator) {
  CHECK(!separator.empty());
  Strings parts;
  // Unlike find(), memmem() takes linear time whatever the separator is.
  while (const void* found =
             text.empty() ? nullptr
                          : memmem(text.data(), text.size(), separator.data(), separator.size())) {
    const std::size_t at = static_cast<const char*>(found) - text.data();
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

Strings split_at_commas(std::string_view text) {
  Strings items;
  for (const std::string& item : split(text, ",")) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string_view trim(std::string_view text, std::string_view cut) {
  const auto first = text.find_first_not_of(cut);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(cut) - first + 1);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return join(split(text, from), to);
}

std::string fill_in_references(std::string_view text,
                               const std::function<std::string(std::string_view)>& value_of) {
  std::string filled;
  while (true) {
    const std::size_t open = text.find("${");
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) return filled.append(text);
    filled.append(text.substr(0, open)).append(value_of(text.substr(open + 2, close - open - 2)));
    text.remove_prefix(close + 1);
  }
}

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string ascii_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upper);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return a == b || std::ranges::equal(a, b, {}, lower, lower);
}

std::optional<std::int64_t> parse_size(std::string_view text) {
  constexpr std::string_view kPrefixes = "kmgtp";
  double size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  std::string unit = ascii_lower(trim({end, text.end()}));
  if (unit.ends_with('b')) unit.pop_back();
  const bool is_binary = unit.size() == 2 && unit[1] == 'i';
  if (error != std::errc() || (unit.size() > 1 && !is_binary)) return std::nullopt;
  if (!unit.empty()) {
    const std::size_t power = kPrefixes.find(unit[0]);
    if (power == std::string::npos) return std::nullopt;
    size *= std::pow(is_binary ? 1024 : 1000, power + 1);
  }
  return size >= 0 && size < 1e18 ? std::optional(static_cast<std::int64_t>(size)) : std::nullopt;
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  std::string_view prefixes = "KMGTPE";
  while ((bytes /= 1024) >= 1024 && prefixes.size() > 1) prefixes.remove_prefix(1);
  return fmt::format("{:.{}f} {}iB", bytes, bytes < 10 ? 1 : 0, prefixes[0]);
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = ascii_lower(text);
  if (word == "1" || word == "t" || word == "true") return true;
  if (word == "0" || word == "f" || word == "false") return false;
  return std::nullopt;
}

std::string clean_text(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return replace_all(text, "\r\n", "\n");
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  std::string result = "\"";
  for (const char c : text.substr(0, kLongest)) {
    if (c == '"' || c == '\\') result += '\\';
    const bool control = std::iscntrl(static_cast<unsigned char>(c)) != 0;
    if (c == '\n') {
      result += "\\n";
    } else {
      result += control ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return result + (text.size() > kLongest ? "...\"" : "\"");
}

std::string abbreviate(std::string text, std::size_t size) {
  constexpr std::string_view kMark = "...";
  if (text.size() <= size) return text;
  std::size_t end = size - kMark.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U)
    --end;  // Never cut inside a UTF-8 sequence.
  return text.substr(0, end).append(kMark);
}

std::string query_escape(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || contains("-_.~ ", {&c, 1})) {
      encoded += c == ' ' ? '+' : c;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string did_you_mean(std::string_view given, const Strings& known) {
  constexpr std::size_t kLongestName = 64;
  if (given.size() > kLongestName) return "";
  const std::string* closest = nullptr;
  std::size_t least = std::clamp<std::size_t>((given.size() + 1) / 3, 1, 3) + 1;
  for (const std::string& name : known) {
    if (name == given || name.size() > kLongestName) continue;
    const std::size_t distance = edit_distance(given, name);
    if (distance < least) std::tie(closest, least) = std::pair(&name, distance);
  }
  return closest == nullptr ? "" : fmt::format(" Did you mean {}?", quote(*closest));
}

std::string percent_decode(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' && i + 2 < text.size()
                          ? parse_integer<std::uint8_t>(text.substr(i + 1, 2), 16)
                          : std::nullopt;
    plain += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return plain;
}

}  // namespace drover
