#include <algorithm>
#include <array>

#include "base/base64.h"
#include "base/unicode.h"
#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

Value truncate_text(Arguments args) {
  const std::string& text = args[1].string();
  const std::int64_t count = std::clamp(args[0].integer(), -std::ssize(text), std::ssize(text));
  return count >= 0 ? text.substr(0, count) : text.substr(text.size() + count);
}

Value substring(Arguments args) {
  const std::string& text = args[2].string();
  const std::int64_t from = std::max<std::int64_t>(args[0].integer(), 0);
  const bool is_open =
      args[0].integer() >= 0 && (args[1].integer() < 0 || args[1].integer() > std::ssize(text));
  const std::int64_t to = is_open ? std::ssize(text) : args[1].integer();
  if (from > to || to > std::ssize(text)) throw Mistake("slice bounds out of range");
  return text.substr(from, to - from);
}

std::string cut_at_end(const std::string& text, std::int64_t width) {
  return width < 4 || std::ssize(text) <= width ? text : text.substr(0, width - 3) + "...";
}

Value cut_at_both_ends(Arguments args) {
  const std::string& text = args[2].string();
  const std::int64_t width = args[1].integer();
  if (width < 4 || (args[0].integer() > 0 && width < 7) || std::ssize(text) <= width) return text;
  const std::int64_t offset = std::min(args[0].integer(), std::ssize(text) - (width - 3));
  if (offset <= 4) return cut_at_end(text, width);
  return "..." + cut_at_end(text.substr(offset), width - 3);
}

Value repeat(Arguments args) {
  if (args[0].integer() < 0) throw Mistake("the count is negative");
  require_size(args[0].integer());
  require_size(args[0].integer() * args[1].string().size());
  std::string text;
  for (std::int64_t i = 0; i < args[0].integer() && !args[1].string().empty(); ++i)
    text += args[1].string();
  return text;
}

std::string indent_all(Arguments args) {
  const std::string pad = repeat(std::array{args[0], Value(std::string(" "))}).string();
  return pad + replaced(args[1].string(), "\n", "\n" + pad);
}

Value each_in_marks(Arguments args, std::string (*mark)(std::string_view)) {
  Strings words = loose_strings(Value::List(args.begin(), args.end()));
  for (std::string& word : words) word = mark(word);
  return joined(words, " ");
}

// At most `most` parts, of which the last has all that is left. If `most` is negative, all.
Strings first_parts(const std::string& text, const std::string& separator, std::int64_t most) {
  Strings parts = parts_of(text, separator);
  if (most < 0 || most >= std::ssize(parts)) return parts;
  if (most > 0) parts[most - 1] = join({parts.begin() + most - 1, parts.end()}, separator);
  parts.resize(most);
  return parts;
}

Value by_position(const Strings& parts) {
  StringMap entries;
  for (std::size_t i = 0; i < parts.size(); ++i) entries[fmt::format("_{}", i)] = parts[i];
  return Value::of_strings(entries);
}

constexpr std::string_view kBase32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

Value to_base32(Arguments args) {
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const unsigned char byte : args[0].string()) {
    bits = (bits << 8U) | byte;
    for (count += 8; count >= 5; count -= 5) text += kBase32[(bits >> (count - 5)) & 31U];
  }
  if (count > 0) text += kBase32[(bits << (5 - count)) & 31U];
  return text.append((8 - (text.size() % 8)) % 8, '=');
}

// Sprig gives the error as the result.
Value illegal_data(std::string_view text, std::string_view alphabet, std::size_t block) {
  const std::size_t at = text.find_first_not_of(alphabet);
  return fmt::format("illegal base{} data at input byte {}", alphabet.size(),
                     at == std::string::npos ? text.size() / block * block : at);
}

Value from_base32(Arguments args) {
  const std::string& text = args[0].string();
  const std::string_view digits = std::string_view(text).substr(0, text.find_last_not_of('=') + 1);
  if (text.size() % 8 != 0 || digits.find_first_not_of(kBase32) != std::string::npos)
    return illegal_data(text, kBase32, 8);
  std::string bytes;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : digits) {
    bits = (bits << 5U) | kBase32.find(digit);
    if (count += 5; count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

Value from_base64_or_error(Arguments args) {
  if (std::optional<std::string> bytes = decode_base64(args[0].string())) return *std::move(bytes);
  return illegal_data(args[0].string(),
                      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 4);
}

}  // namespace

Functions sprig_text_functions() {
  constexpr std::size_t kAny = Function::kAny;
  const Functions shared = string_functions();
  return {{"hello", {0, 0, [](Arguments) -> Value { return std::string("Hello!"); }}},
          {"trim", shared.at("trimSpace")},
          {"trimAll", shared.at("trim")},
          {"trimall", shared.at("trim")},
          {"trimPrefix", shared.at("trimPrefix")},
          {"trimSuffix", shared.at("trimSuffix")},
          {"upper", shared.at("toUpper")},
          {"lower", shared.at("toLower")},
          {"title", {1, 1, [](Arguments a) -> Value { return in_title_case(a[0].string()); }}},
          {"replace", shared.at("replaceAll")},
          {"contains",
           {2, 2, [](Arguments a) -> Value { return has_part(a[1].string(), a[0].string()); }}},
          {"hasPrefix",
           {2, 2, [](Arguments a) -> Value { return a[1].string().starts_with(a[0].string()); }}},
          {"hasSuffix",
           {2, 2, [](Arguments a) -> Value { return a[1].string().ends_with(a[0].string()); }}},
          {"trunc", {2, 2, truncate_text}},
          {"substr", {3, 3, substring}},
          {"abbrev",
           {2, 2, [](Arguments a) -> Value { return cut_at_end(a[1].string(), a[0].integer()); }}},
          {"abbrevboth", {3, 3, cut_at_both_ends}},
          {"repeat", {2, 2, repeat}},
          {"indent", {2, 2, [](Arguments a) -> Value { return indent_all(a); }}},
          {"nindent", {2, 2, [](Arguments a) -> Value { return "\n" + indent_all(a); }}},
          {"plural",
           {3, 3, [](Arguments a) -> Value { return a[a[2].integer() == 1 ? 0 : 1].string(); }}},
          {"quote", {0, kAny, [](Arguments a) { return each_in_marks(a, go_quoted); }}},
          {"squote",
           {0, kAny,
            [](Arguments a) {
              return each_in_marks(a,
                                   [](std::string_view text) { return fmt::format("'{}'", text); });
            }}},
          {"cat",
           {0, kAny,
            [](Arguments a) {
              return each_in_marks(a, [](std::string_view text) { return std::string(text); });
            }}},
          {"toString", {1, 1, [](Arguments a) -> Value { return a[0].text(); }}},
          {"toStrings", {1, 1, [](Arguments a) { return Value::of_strings(loose_strings(a[0])); }}},
          {"join",
           {2, 2, [](Arguments a) -> Value { return joined(loose_strings(a[1]), a[0].string()); }}},
          {"splitList",
           {2, 2,
            [](Arguments a) { return Value::of_strings(parts_of(a[1].string(), a[0].string())); }}},
          {"split",
           {2, 2, [](Arguments a) { return by_position(parts_of(a[1].string(), a[0].string())); }}},
          {"splitn",
           {3, 3,
            [](Arguments a) {
              return by_position(first_parts(a[2].string(), a[0].string(), a[1].integer()));
            }}},
          {"b64enc", {1, 1, [](Arguments a) -> Value { return encode_base64(a[0].string()); }}},
          {"b64dec", {1, 1, from_base64_or_error}},
          {"b32enc", {1, 1, to_base32}},
          {"b32dec", {1, 1, from_base32}}};
}

}  // namespace drover::gotemplate
