#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drover {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string, std::less<>>;

Strings split(std::string_view text, std::string_view separator);
// Splits at each comma, trims the parts and drops the empty ones.
Strings split_at_commas(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text, std::string_view cut = " \t\r\n");
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
// Replaces each `${NAME}` with what `value_of` gives for NAME. What it gives is not searched again.
std::string fill_in_references(std::string_view text,
                               const std::function<std::string(std::string_view)>& value_of);
std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// A file's text without what editors add: a byte-order mark, and CR before LF.
std::string clean_text(std::string_view text);

// In double quotes, with control characters escaped. Long text is cut: this is for messages.
std::string quote(std::string_view text);
// At most `size` bytes of it, with "..." at the end if it was longer.
std::string abbreviate(std::string text, std::size_t size);

// For a value in a URL's query, as Go does it: a space becomes "+".
std::string query_escape(std::string_view text);
// A "%" that no two hexadecimal digits follow stays as it is.
std::string percent_decode(std::string_view text);

// As in "1 node" and "2 nodes".
std::string count_of(std::int64_t count, std::string_view noun);

// ` Did you mean "x"?` for the closest of `known`; empty if none is close.
std::string did_you_mean(std::string_view given, const Strings& known);

constexpr std::int64_t kMebibyte = 1 << 20;
// Bytes, from "512", "10 MB" or "2GiB".
std::optional<std::int64_t> parse_size(std::string_view text);
// As in "1.5 MiB".
std::string format_bytes(double bytes);

// As Go reads one: 1, t, true, 0, f or false.
std::optional<bool> parse_bool(std::string_view text);

template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

template <class Map>
Strings keys_of(const Map& map) {
  Strings keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

// The value under `key`, or null.
template <class Map, class Key>
auto* lookup(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace drover
