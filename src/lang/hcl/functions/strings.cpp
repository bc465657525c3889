#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "base/regex.h"
#include "base/unicode.h"
#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

// Refuses early what would need over a million elements, before the memory is taken.
std::string splittable(const Value& text) {
  require_size(text.size() * kElementSize);
  return text.string();
}

std::string join_within_limit(const Strings& parts, const std::string& separator) {
  require_size(parts.size() * separator.size());
  return join(parts, separator);
}

Strings pieces(const Value& text, const std::string& separator) {
  const std::string whole = splittable(text);
  return separator.empty() ? split_code_points(whole) : split(whole, separator);
}

template <char32_t (*Change)(char32_t)>
Value change_case(Arguments args) {
  return map_code_points(args[0].string(), Change);
}

Value title(Arguments args) {
  std::u32string text = decode_utf8(args[0].string());
  bool begins_word = true;
  for (char32_t& c : text) {
    if (begins_word) c = to_upper(c);
    begins_word = c < 0x80 ? std::isalnum(static_cast<int>(c)) == 0 && c != '_' : is_space(c);
  }
  return encode_utf8(text);
}

Value chomp(Arguments args) {
  const std::string text = args[0].string();
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

Value indent(Arguments args) {
  if (args[0].integer() < 0) throw BadValue("the indent must not be negative");
  require_size(args[0].integer());
  return join_within_limit(pieces(args[1], "\n"), "\n" + std::string(args[0].integer(), ' '));
}

Value join_lists(Arguments args) {
  Strings parts;
  for (const Value& list : args.subspan(1)) {
    std::ranges::move(strings_of(list), std::back_inserter(parts));
  }
  return join_within_limit(parts, args[0].string());
}

Value split_text(Arguments args) { return list_of(pieces(args[1], args[0].string())); }

Value replace(Arguments args) {
  Strings parts = pieces(args[0], args[1].string());
  if (args[1].string().empty()) {
    parts.emplace(parts.begin());
    parts.emplace_back();
  }
  return join_within_limit(parts, args[2].string());
}

Value regex_replace(Arguments args) {
  constexpr std::size_t kMostWork = 200'000'000;  // Bytes scanned times the pattern's size.
  const std::string text = args[0].string();
  const std::string replacement = args[2].string();
  const RE2 pattern(args[1].string(), RE2::Quiet);
  if (!pattern.ok()) throw BadValue("invalid regular expression: " + pattern.error());
  if (text.size() * (pattern.ProgramSize() + replacement.size()) > kMostWork) {
    throw LimitExceeded("regex_replace() would exceed the limit on work");
  }
  return replace_matches(pattern, text, replacement, {require_size});
}

Value count_characters(Arguments args) {
  return Number(std::ssize(graphemes(splittable(args[0]))));
}

Value reverse(Arguments args) {
  Strings characters = graphemes(splittable(args[0]));
  std::ranges::reverse(characters);
  return join(characters, "");
}

Value substring(Arguments args) {
  const Strings characters = graphemes(splittable(args[0]));
  const std::int64_t size = std::ssize(characters);
  const std::int64_t offset = args[1].integer();
  const auto first = std::clamp<std::int64_t>(offset < 0 ? offset + size : offset, 0, size);
  const std::int64_t count =
      std::min(args[2].integer() < 0 ? size : args[2].integer(), size - first);
  return join({characters.begin() + first, characters.begin() + first + count}, "");
}

Value trim_characters(Arguments args) {
  return trim_code_points(args[0].string(), args[1].string());
}

Value trim_prefix(Arguments args) {
  const std::string text = args[0].string();
  return text.starts_with(args[1].string()) ? text.substr(args[1].string().size()) : text;
}

Value trim_suffix(Arguments args) {
  const std::string text = args[0].string();
  const std::string suffix = args[1].string();
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

Value trim_space(Arguments args) { return std::string(trim_spaces(args[0].string())); }

}  // namespace

void add_string_functions(Functions& functions) {
  functions.insert({{"chomp", {1, 1, chomp}},
                    {"indent", {2, 2, indent}},
                    {"join", {2, Function::kAnyNumber, join_lists}},
                    {"lower", {1, 1, change_case<to_lower>}},
                    {"regex_replace", {3, 3, regex_replace, 1000}},
                    {"replace", {3, 3, replace}},
                    {"reverse", {1, 1, reverse}},
                    {"split", {2, 2, split_text}},
                    {"strlen", {1, 1, count_characters}},
                    {"strrev", {1, 1, reverse}},
                    {"substr", {3, 3, substring}},
                    {"title", {1, 1, title}},
                    {"trim", {2, 2, trim_characters}},
                    {"trimprefix", {2, 2, trim_prefix}},
                    {"trimspace", {1, 1, trim_space}},
                    {"trimsuffix", {2, 2, trim_suffix}},
                    {"upper", {1, 1, change_case<to_upper>}}});
}

}  // namespace drover::hcl
