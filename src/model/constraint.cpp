#include "model/constraint.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include "base/regex.h"
#include "base/version.h"

namespace drover::model {
namespace {

std::optional<long double> as_number(const std::string& text) {
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  return text.empty() || *end != '\0' ? std::nullopt : std::optional(number);
}

bool in_order(const std::string& left, std::string_view op, const std::string& right) {
  const auto a = as_number(left);
  const auto b = as_number(right);
  const std::partial_ordering order = a && b ? *a <=> *b : left <=> right;
  if (std::is_eq(order)) return op.ends_with('=');
  return op[0] == '<' ? std::is_lt(order) : std::is_gt(order);
}

bool set_contains(const std::string& have, const std::string& want, bool any) {
  std::set<std::string, std::less<>> members;
  for (const std::string& member : split(have, ",")) members.emplace(trim(member));
  const auto present = [&](const std::string& member) { return members.contains(trim(member)); };
  const Strings wanted = split(want, ",");
  return any ? std::ranges::any_of(wanted, present) : std::ranges::all_of(wanted, present);
}

Versioning versioning(std::string_view op) {
  return op == "semver" ? Versioning::kSemver : Versioning::kLoose;
}

bool satisfies(const Node& node, const Constraint& constraint) {
  const std::string& op = constraint.operand;
  const std::optional<std::string> left = resolve(node, constraint.l_target);
  const std::optional<std::string> right = resolve(node, constraint.r_target);
  if (op.starts_with("is_")) return left.has_value() == (op == "is_set");
  if (op == "!=" || op == "not") return left != right;
  if (!left || !right) return false;
  if (op == "regexp") return RE2::PartialMatch(*left, RE2(*right, RE2::Quiet));
  if (op == "version" || op == "semver") {
    return version_meets(*left, *right, versioning(op)).value_or(false);
  }
  if (op.starts_with("set_")) return set_contains(*left, *right, op == "set_contains_any");
  if (op[0] == '<' || op[0] == '>') return in_order(*left, op, *right);
  return left == right;
}

}  // namespace

Status check_constraint(const Constraint& constraint) {
  static const Strings kOperators{"=",
                                  "==",
                                  "is",
                                  "!=",
                                  "not",
                                  "<",
                                  "<=",
                                  ">",
                                  ">=",
                                  "regexp",
                                  "version",
                                  "semver",
                                  "set_contains",
                                  "set_contains_all",
                                  "set_contains_any",
                                  "is_set",
                                  "is_not_set",
                                  "distinct_hosts",
                                  "distinct_property"};
  const auto& [left, op, right] = constraint;

  if (std::ranges::find(kOperators, op) == kOperators.end()) {
    return invalid("Unknown constraint type {}.{}", quote(op), did_you_mean(op, kOperators));
  }
  if (op == kDistinctHosts) return {};
  if (left.empty()) return invalid("no attribute provided but is required by operator");
  if (op == kDistinctProperty) {
    if (right.empty() || parse_integer<int>(right) >= 1) return {};
    return invalid("Distinct Property must have an allowed count of 1 or greater, not {}",
                   quote(right));
  }
  if (op.starts_with("is_")) {
    return right.empty() ? Status() : invalid("Operator {} does not support an RTarget", quote(op));
  }
  if (right.empty()) return invalid("Operator {} requires an RTarget (a value)", quote(op));
  if (op == "regexp") {
    const auto pattern = compile_bounded(right);
    if (!pattern)
      return invalid("Regular expression failed to compile: {}", pattern.error().message);
  }
  if ((op == "version" || op == "semver") && !version_meets("0", right, versioning(op))) {
    return invalid("{} constraint is invalid: {}", op == "semver" ? "Semver" : "Version",
                   quote(right));
  }
  return {};
}

std::optional<std::string> resolve(const Node& node, std::string_view target) {
  if (!target.starts_with("${") || !target.ends_with('}')) return std::string(target);
  return node.property(trim(target.substr(2, target.size() - 3)));
}

bool singles_out_nodes(const Constraint& constraint) {
  const std::string targets = constraint.l_target + constraint.r_target;
  return contains(targets, ".unique.") || contains(targets, "kubernetes.io/hostname");
}

NodeTest compile(const Constraint& constraint, std::size_t& cost) {
  constexpr std::size_t kCostOfCompiling = 50;  // For each step of a pattern.
  constexpr std::size_t kCostOfLookup = 20;
  if (constraint.operand.starts_with("distinct_"))
    return [](const Node&, std::size_t&) { return true; };
  if (constraint.operand != "regexp" || constraint.r_target.starts_with("${")) {
    const std::size_t each =
        constraint.operand == "regexp" ? 10'000 : kCostOfLookup + (4 * constraint.r_target.size());
    return [&constraint, each](const Node& node, std::size_t& spent) {
      spent += each;
      return satisfies(node, constraint);
    };
  }
  const auto pattern = std::make_shared<RE2>(constraint.r_target, RE2::Quiet);
  cost += cost_of_match(*pattern, kCostOfCompiling);
  return [&constraint, pattern](const Node& node, std::size_t& spent) {
    const std::optional<std::string> text = resolve(node, constraint.l_target);
    spent += kCostOfLookup + (text ? cost_of_match(*pattern, text->size()) : 0);
    return text && RE2::PartialMatch(*text, *pattern);
  };
}

std::string to_text(const Constraint& constraint) {
  return std::string(
      trim(fmt::format("{} {} {}", constraint.l_target, constraint.operand, constraint.r_target)));
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  const Strings parts = split(pattern, "*");
  if (parts.size() == 1) return pattern == text;
  if (!text.starts_with(parts.front())) return false;
  text.remove_prefix(parts.front().size());
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::size_t at = text.find(parts[i]);
    if (at == std::string::npos) return false;
    text.remove_prefix(at + parts[i].size());
  }
  return text.ends_with(parts.back());
}

}  // namespace drover::model
