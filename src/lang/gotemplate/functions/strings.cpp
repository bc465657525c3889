// The text comes last in each, so that it can be piped in.

#include <re2/re2.h>

#include <cstring>
#include <utility>

#include "base/digest.h"
#include "base/regex.h"
#include "base/unicode.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {
namespace {

Value mapped(const Value& text, char32_t (*change)(char32_t)) {
  return map_code_points(text.string(), change);
}

std::string trimmed(const Value& text) { return std::string(trim_spaces(text.string())); }

// By Unicode's words, where sprig's function goes by ASCII's: "it's" and "e.f" are each one.
Value to_title(Arguments args) {
  std::u32string letters = decode_utf8(args[0].string());
  bool is_in_word = false;
  bool follows_joiner = false;
  for (char32_t& letter : letters) {
    const bool is_joiner =
        std::u32string_view(U"'.:\u2019\u00b7").find(letter) != std::u32string::npos;
    if (is_letter(letter)) {
      if (!std::exchange(is_in_word, true)) letter = to_upper(letter);
    } else if (is_joiner ? follows_joiner : !is_mark_or_digit(letter) && letter != '_') {
      is_in_word = false;
    }
    follows_joiner = is_joiner;
  }
  return encode_utf8(letters);
}

Value trim_letters(Arguments args) { return trim_code_points(args[1].string(), args[0].string()); }

Value trim_prefix(Arguments args) {
  const std::string& text = args[1].string();
  return text.substr(text.starts_with(args[0].string()) ? args[0].string().size() : 0);
}

Value trim_suffix(Arguments args) {
  const std::string& text = args[1].string();
  return text.substr(
      0, text.size() - (text.ends_with(args[0].string()) ? args[0].string().size() : 0));
}

Value split_text(Arguments args) {
  const std::string text = trimmed(args[1]);
  return Value::of_strings(text.empty() ? Strings{} : parts_of(text, args[0].string()));
}

Value split_to_map(Arguments args) {
  StringMap map;
  const std::string text = trimmed(args[2]);
  for (const std::string& pair : text.empty() ? Strings{} : parts_of(text, args[0].string())) {
    const Strings parts = parts_of(pair, args[1].string());
    if (parts.size() > 1) map[parts[0]] = pair.substr(parts[0].size() + args[1].string().size());
  }
  return Value::of_strings(map);
}

Value join_list(Arguments args) {
  Strings parts;
  for (const Value& item : args[1].list()) parts.push_back(item.text());
  return joined(parts, args[0].string());
}

Value indent(Arguments args) {
  if (args[0].integer() < 0) throw Mistake("indent value must be a positive integer");
  Strings lines = parts_of(args[1].string(), "\n");
  require_size(args[0].integer());
  require_size(args[0].integer() * lines.size());
  for (std::string& line : lines) line.insert(0, line.empty() ? 0 : args[0].integer(), ' ');
  return join(lines, "\n");
}

Value regex_match(Arguments args, Context& context) {
  return RE2::PartialMatch(args[1].string(),
                           *compiled(args[0].string(), args[1].string(), context));
}

}  // namespace

Strings parts_of(const std::string& text, const std::string& separator) {
  return separator.empty() ? split_code_points(small(text)) : split(small(text), separator);
}

std::string joined(const Strings& parts, const std::string& separator) {
  require_size(parts.size() * separator.size());
  return join(parts, separator);
}

std::string replaced(const std::string& text, const std::string& old, const std::string& fresh) {
  Strings parts = parts_of(text, old);
  if (old.empty()) {
    parts.emplace(parts.begin());
    parts.emplace_back();
  }
  return joined(parts, fresh);
}

bool has_part(std::string_view text, std::string_view part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

std::string in_title_case(const std::string& text) {
  std::u32string letters = decode_utf8(text);
  bool is_in_word = false;
  for (char32_t& letter : letters) {
    const bool continues_word =
        letter > 0x7f ? !is_space(letter)
                      : is_letter(letter) || is_mark_or_digit(letter) || letter == '_';
    if (!std::exchange(is_in_word, continues_word)) letter = to_upper(letter);
  }
  return encode_utf8(letters);
}

std::unique_ptr<RE2> compiled(const std::string& pattern, const std::string& text,
                              Context& context) {
  auto regex = std::make_unique<RE2>(pattern, RE2::Quiet);
  if (!regex->ok()) throw Mistake("error parsing regexp: " + regex->error());
  context.charge(regex->ProgramSize() * (256 + small(text).size()));
  return regex;
}

std::string replace_by_pattern(const std::string& pattern, const std::string& text,
                               const std::string& replacement, Context& context) {
  // A search may read all that is left, though few do.
  const auto charge = [&](std::size_t unread) {
    context.charge((replacement.size() * 16) + (unread / 16));
  };
  return replace_matches(*compiled(pattern, text, context), text, replacement,
                         {require_size, charge});
}

Functions string_functions() {
  return {
      {"toLower", {1, 1, [](Arguments a) { return mapped(a[0], to_lower); }}},
      {"toUpper", {1, 1, [](Arguments a) { return mapped(a[0], to_upper); }}},
      {"toTitle", {1, 1, to_title}},
      {"trimSpace", {1, 1, [](Arguments a) -> Value { return trimmed(a[0]); }}},
      {"trim", {2, 2, trim_letters}},
      {"trimPrefix", {2, 2, trim_prefix}},
      {"trimSuffix", {2, 2, trim_suffix}},
      {"split", {2, 2, split_text}},
      {"splitToMap", {3, 3, split_to_map}},
      {"join", {2, 2, join_list}},
      {"replaceAll",
       {3, 3,
        [](Arguments a) -> Value {
          return replaced(a[2].string(), a[0].string(), a[1].string());
        }}},
      {"indent", {2, 2, indent}},
      {"regexMatch", {2, 2, regex_match}},
      {"regexReplaceAll",
       {3, 3,
        [](Arguments a, Context& c) -> Value {
          return replace_by_pattern(a[0].string(), a[2].string(), a[1].string(), c);
        }}},
      {"hmacSHA256Hex",
       {2, 2,
        [](Arguments a) -> Value { return to_hex(hmac_sha256(a[1].string(), a[0].string())); }}},
      {"md5sum", {1, 1, [](Arguments a) -> Value { return digest("MD5", a[0].string()); }}},
      {"sha256Hex", {1, 1, [](Arguments a) -> Value { return digest("SHA256", a[0].string()); }}}};
}

}  // namespace drover::gotemplate
