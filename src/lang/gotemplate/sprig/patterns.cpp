#include <re2/re2.h>

#include "base/unicode.h"
#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

// The first `most` matches of the pattern in the text, or all if `most` is negative. As in Go, an
// empty match does not count right after another match.
std::vector<std::string_view> matches_of(Arguments args, std::int64_t most, Context& context) {
  const std::string& text = args[1].string();
  const std::unique_ptr<RE2> pattern = compiled(args[0].string(), text, context);
  std::vector<std::string_view> matches;
  re2::StringPiece match;
  for (std::size_t at = 0; at <= text.size() && std::ssize(matches) != most &&
                           pattern->Match(text, at, text.size(), RE2::UNANCHORED, &match, 1);) {
    context.charge((text.size() - at) / 16);
    if (!match.empty() || matches.empty() || matches.back().end() != match.data())
      matches.emplace_back(match.data(), match.size());
    at = match.data() + match.size() - text.data();
    if (match.empty())
      at += at < text.size() ? first_code_point(std::string_view(text).substr(at)).size : 1;
  }
  return matches;
}

Value find_first(Arguments args, Context& context) {
  const std::vector<std::string_view> found = matches_of(args, 1, context);
  return std::string(found.empty() ? "" : found[0]);
}

Value find_all(Arguments args, Context& context) {
  const std::vector<std::string_view> found = matches_of(args, args[2].integer(), context);
  return found.empty() ? Value::nil_list() : Value::of_strings(Strings(found.begin(), found.end()));
}

Value split_at_matches(Arguments args, Context& context) {
  const std::string& text = args[1].string();
  const std::int64_t most = args[2].integer();
  const std::vector<std::string_view> found = matches_of(args, most, context);
  if (most == 0) return Value::nil_list();
  if (text.empty() && !args[0].string().empty()) return Value::of_strings(Strings{""});
  Strings parts;
  std::size_t from = 0;
  std::size_t last_match = 0;
  for (const std::string_view match : found) {
    if (std::ssize(parts) == most - 1) break;
    last_match = match.data() - text.data();
    if (last_match + match.size() != 0) parts.push_back(text.substr(from, last_match - from));
    from = last_match + match.size();
  }
  if (last_match != text.size()) parts.push_back(text.substr(from));
  return Value::of_strings(parts);
}

Value must_match(Arguments args, Context& context) {
  return RE2::PartialMatch(args[1].string(),
                           *compiled(args[0].string(), args[1].string(), context));
}

Value match_if_valid(Arguments args, Context& context) {
  return RE2(args[0].string(), RE2::Quiet).ok() ? must_match(args, context) : Value(false);
}

template <bool IsLiteral>
Value replace_each_match(Arguments args, Context& context) {
  const std::string& with = args[2].string();
  return replace_by_pattern(args[0].string(), args[1].string(),
                            IsLiteral ? replace_all(with, "$", "$$") : with, context);
}

Value quote_pattern(Arguments args) {
  std::string pattern;
  for (const char c : args[0].string()) {
    if (contains(R"(\.+*?()|[]{}^$)", {&c, 1})) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace

Functions sprig_pattern_functions() {
  return {{"regexMatch", {2, 2, match_if_valid}},
          {"mustRegexMatch", {2, 2, must_match}},
          {"regexFind", {2, 2, find_first}},
          {"regexFindAll", {3, 3, find_all}},
          {"regexSplit", {3, 3, split_at_matches}},
          {"regexReplaceAll", {3, 3, replace_each_match<false>}},
          {"regexReplaceAllLiteral", {3, 3, replace_each_match<true>}},
          {"regexQuoteMeta", {1, 1, quote_pattern}}};
}

}  // namespace drover::gotemplate
