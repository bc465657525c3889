#include "base/version.h"

#include <re2/re2.h>

#include <algorithm>
#include <compare>
#include <variant>

#include "base/text.h"

namespace drover {
namespace {

struct Version {
  std::vector<std::uint64_t> numbers;
  // Numeric identifiers sort before the others, as the variant's alternatives do.
  std::vector<std::variant<std::uint64_t, std::string>> prerelease;

  [[nodiscard]] std::uint64_t part(std::size_t i) const {
    return i < numbers.size() ? numbers[i] : 0;
  }
};

std::optional<Version> parse_version(const std::string& text) {
  static const RE2 kShape(
      R"(v?(\d+(?:\.\d+)*)(?:-?([0-9A-Za-z~][0-9A-Za-z.~-]*))?(?:\+[\w.~-]+)?)");
  std::string numbers;
  std::string prerelease;
  if (!RE2::FullMatch(text, kShape, &numbers, &prerelease)) return std::nullopt;
  Version version;
  for (const std::string& part : split(numbers, ".")) {
    version.numbers.push_back(parse_integer<std::uint64_t>(part).value_or(UINT64_MAX));
  }
  for (const std::string& part : prerelease.empty() ? Strings{} : split(prerelease, ".")) {
    version.prerelease.emplace_back(part);
    if (const auto number = parse_integer<std::uint64_t>(part)) version.prerelease.back() = *number;
  }
  return version;
}

std::strong_ordering compare_numbers(const Version& a, const Version& b, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (a.part(i) != b.part(i)) return a.part(i) <=> b.part(i);
  }
  return std::strong_ordering::equal;
}

bool meets(const Version& have, const std::string& op, const Version& want, Versioning kind) {
  std::strong_ordering order =
      compare_numbers(have, want, std::max(have.numbers.size(), want.numbers.size()));
  const bool same_numbers = std::is_eq(order);
  if (std::is_eq(order)) {
    order = std::compare_three_way()(have.prerelease.empty(), want.prerelease.empty());
  }
  if (std::is_eq(order)) order = have.prerelease <=> want.prerelease;
  if (op.empty() || op == "=") return std::is_eq(order);
  if (op == "!=") return std::is_neq(order);
  const bool unasked = !have.prerelease.empty() && (want.prerelease.empty() || !same_numbers);
  if (kind == Versioning::kLoose && unasked) return false;
  if (op == "~>") {
    return std::is_gteq(order) && std::is_eq(compare_numbers(have, want, want.numbers.size() - 1));
  }
  if (std::is_eq(order)) return op.ends_with('=');
  return op[0] == (std::is_lt(order) ? '<' : '>');
}

}  // namespace

std::optional<bool> version_meets(std::string_view version, std::string_view rules,
                                  Versioning kind) {
  static const RE2 kRule(R"(\s*(|=|!=|>=?|<=?|~>)\s*([^\s=<>]+)\s*)");
  const std::optional<Version> have = parse_version(std::string(version));
  bool all = true;
  for (const std::string& rule : split(rules, ",")) {
    std::string op;
    std::string text;
    if (!RE2::FullMatch(rule, kRule, &op, &text)) return std::nullopt;
    const std::optional<Version> want = parse_version(text);
    if (!want || (op == "~>" && kind == Versioning::kSemver)) return std::nullopt;
    all = all && have && meets(*have, op, *want, kind);
  }
  return all;
}

}  // namespace drover
