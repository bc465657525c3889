#include "base/regex.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "base/unicode.h"

namespace drover {
namespace {

void expand(std::string& out, std::string_view replacement, const RE2& pattern,
            const std::vector<re2::StringPiece>& groups, const ReplaceGuards& guards) {
  static const RE2 kReference(R"(([^$]*)\$(?:(\w+)|\{(\w+)\}|\$?))");
  re2::StringPiece rest(replacement.data(), replacement.size());
  for (std::string text, bare, braced; RE2::Consume(&rest, kReference, &text, &bare, &braced);) {
    const std::string name = bare + braced;
    out += name.empty() ? text + "$" : text;
    const int* named = lookup(pattern.NamedCapturingGroups(), name);
    const std::size_t index =
        named != nullptr ? *named : parse_integer<std::size_t>(name).value_or(groups.size());
    if (index < groups.size()) out += groups[index].as_string();
    guards.on_growth(out.size());
  }
  out += rest.as_string();
  guards.on_growth(out.size());
}

}  // namespace

std::string replace_matches(const RE2& pattern, const std::string& text,
                            std::string_view replacement, const ReplaceGuards& guards) {
  std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t from = 0;
       from <= text.size() && pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(),
                                            static_cast<int>(groups.size()));) {
    if (guards.on_match) guards.on_match(text.size() - from);
    const std::size_t begin = groups[0].data() - text.data();
    const std::size_t end = begin + groups[0].size();
    result.append(text, copied, begin - copied);
    if (end > copied || begin == 0) expand(result, replacement, pattern, groups, guards);
    copied = end;
    const std::string_view rest = std::string_view(text).substr(from);
    from = std::max(end, from + (rest.empty() ? 1 : first_code_point(rest).size));
  }
  return result + text.substr(copied);
}

Result<std::shared_ptr<const RE2>> compile_bounded(const std::string& pattern) {
  constexpr std::size_t kLongest = 8192;
  if (pattern.size() > kLongest) return invalid("it exceeds the limit of {} bytes", kLongest);
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(256 << 10);  // This allows a program of about 20,000 instructions.
  auto compiled = std::make_shared<const RE2>(pattern, options);
  if (compiled->ok()) return compiled;
  if (compiled->error_code() == RE2::ErrorPatternTooLarge)
    return invalid(
        "it exceeds the limit of about 20,000 steps, once its repeats are written out; a Unicode "
        "class takes up to 1,200 each time");
  return invalid("{}", compiled->error());
}

}  // namespace drover
