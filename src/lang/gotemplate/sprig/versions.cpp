#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/version.h"
#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

struct SemanticVersion {
  std::array<std::int64_t, 3> numbers{};
  std::size_t given = 0;  // How many of the numbers were written, before any wildcard.
  std::string prerelease;
  std::string metadata;

  [[nodiscard]] std::string text() const {
    return fmt::format("{}{}{}", fmt::join(numbers, "."), prerelease.empty() ? "" : "-",
                       prerelease);
  }
  // Whether the first `count` numbers are the same.
  [[nodiscard]] bool agrees_with(const SemanticVersion& other, std::size_t count) const {
    return std::equal(numbers.begin(), numbers.begin() + count, other.numbers.begin());
  }
};

SemanticVersion read_version(const std::string& text, bool takes_wildcards) {
  static const RE2 kVersion(
      R"(v?(\d{1,18}|[xX*])(?:\.(\d{1,18}|[xX*]))?(?:\.(\d{1,18}|[xX*]))?(?:-([\w-]+(?:\.[\w-]+)*))?(?:\+([\w-]+(?:\.[\w-]+)*))?)");
  SemanticVersion version;
  std::array<std::string, 3> parts;
  if (!RE2::FullMatch(text, kVersion, parts.data(), &parts[1], &parts[2], &version.prerelease,
                      &version.metadata) ||
      (!takes_wildcards &&
       (parts[0] + parts[1] + parts[2]).find_first_of("xX*") != std::string::npos))
    throw Mistake("invalid semantic version " + quote(text));
  for (const std::string& part : parts) {
    const auto number = parse_integer<std::int64_t>(part);
    if (!number) break;
    version.numbers.at(version.given++) = *number;
  }
  return version;
}

std::int64_t order_of_versions(const SemanticVersion& a, const SemanticVersion& b) {
  if (version_meets(a.text(), "<" + b.text(), Versioning::kSemver) == true) return -1;
  return a.text() == b.text() ? 0 : 1;
}

bool meets_rule(const SemanticVersion& have, const std::string& op, const SemanticVersion& want) {
  const bool is_exact = want.given == want.numbers.size();
  if (!have.prerelease.empty() && want.prerelease.empty() && (op != "!=" || !is_exact))
    return false;
  const std::int64_t order = order_of_versions(have, want);
  const bool is_within = is_exact ? order == 0 : order >= 0 && have.agrees_with(want, want.given);
  if (op.empty() || op == "=") return is_within;
  if (op == "!=") return !is_within;
  if (op == ">") return order > 0 && (!is_within || want.given == 0);
  if (op == "<") return order < 0;
  if (op == ">=" || op == "=>") return order >= 0;
  if (op == "<=" || op == "=<") return order < 0 || is_within;
  const auto zeros = static_cast<std::size_t>(std::ranges::find_if(want.numbers, std::identity()) -
                                              want.numbers.begin());
  if (op == "^") return order >= 0 && have.agrees_with(want, std::min(zeros + 1, want.given));
  return order >= 0 &&
         have.agrees_with(want, is_exact && zeros == 3 ? 0 : std::min<std::size_t>(want.given, 2));
}

Value meets_constraint(Arguments args) {
  static const RE2 kRange(R"(([^\s,]+)\s+-\s+([^\s,]+))");
  static const RE2 kRule(R"([\s,]*(!=|>=|=>|<=|=<|~>|[=<>~^]|)\s*([\w.*+-]+)[\s,]*)");
  const SemanticVersion have = read_version(args[1].string(), false);
  bool meets_any = false;
  for (std::string rules : parts_of(args[0].string(), "||")) {
    RE2::GlobalReplace(&rules, kRange, R"(>=\1 <=\2)");
    re2::StringPiece rest(rules);
    bool meets_all = true;
    for (std::string op, text; RE2::Consume(&rest, kRule, &op, &text);)
      meets_all = meets_rule(have, op, read_version(text, true)) && meets_all;
    if (!rest.empty() || rules.empty())
      throw Mistake("improper constraint: " + quote(args[0].string()));
    meets_any = meets_any || meets_all;
  }
  return meets_any;
}

Value version_value(Arguments args) {
  const std::string original = args[0].string();
  const SemanticVersion version = read_version(original, false);
  const std::string text =
      version.text() + (version.metadata.empty() ? "" : "+") + version.metadata;
  const Value::Map parts{{"Major", version.numbers[0]},  {"Minor", version.numbers[1]},
                         {"Patch", version.numbers[2]},  {"Prerelease", version.prerelease},
                         {"Metadata", version.metadata}, {"Original", original}};
  const auto call = [version, parts](std::string_view name,
                                     Arguments others) -> std::optional<Value> {
    const auto order = [&] {
      return order_of_versions(version,
                               native_of<SemanticVersion>(exactly(1, others)[0], "a version"));
    };
    if (const Value* part = lookup(parts, name)) return *part;
    if (name == "Compare") return order();
    if (name == "LessThan") return order() < 0;
    if (name == "GreaterThan") return order() > 0;
    if (name == "Equal") return order() == 0;
    return std::nullopt;
  };
  return Struct{
      .type = "*semver.Version", .text = text, .in_json = text, .methods = call, .native = version};
}

}  // namespace

Functions sprig_version_functions() {
  return {{"semver", {1, 1, version_value}}, {"semverCompare", {2, 2, meets_constraint}}};
}

}  // namespace drover::gotemplate
