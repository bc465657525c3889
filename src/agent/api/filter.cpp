#include "agent/api/filter.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <ranges>

#include "base/regex.h"
#include "base/text.h"

namespace drover::api {
namespace {

constexpr std::size_t kLongest = 8192;
constexpr int kDeepest = 64;

// contained: limits the cost of compiling a filter, and of applying it to one record, in steps of
// about 10 ns.
constexpr std::size_t kMostCost = 5'000'000;

using Test = std::function<Result<bool>(const Json&)>;

// The names that `any` and `all` have given, innermost last.
using Bindings = std::vector<std::pair<std::string, const Json*>>;

Result<Strings> tokenize(std::string_view text) {
  static const RE2 kToken(
      R"re(\s*("(?:[^"\\]|\\.)*"|`[^`]*`|[=!]=|[(){}\[\]]|[^\s"`=!(){}\[\]]+))re");
  Strings tokens;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string token; RE2::Consume(&rest, kToken, &token);) tokens.push_back(token);
  if (!trim(rest.as_string()).empty()) return invalid("cannot read {}", quote(rest.as_string()));
  return tokens;
}

// The value as text, or an empty string once `cost` has passed its limit.
std::string text_within(const Json& value, std::size_t& cost) {
  std::string text = cost > kMostCost ? "" : to_display_text(value);
  cost += 10 + (text.size() / (value.is_string() ? 16 : 1));
  return text;
}

bool holds(const Json& collection, const std::string& value, std::size_t& cost) {
  if (collection.is_object()) return collection.get_object().contains(value);
  if (collection.is_string()) return contains(text_within(collection, cost), value);
  return std::ranges::any_of(items_of(collection), [&](const Json& item) {
    return cost > kMostCost || text_within(item, cost) == value;
  });
}

Result<const Json*> field_at(const Json& record, const Strings& path, const Bindings& bindings) {
  static const Json kNil;
  const auto bound =
      std::ranges::find(bindings.rbegin(), bindings.rend(), path[0], &Bindings::value_type::first);
  const Json* value =
      bound != bindings.rend() ? bound->second : record.get_object().if_contains(path[0]);
  if (value == nullptr) return invalid("there is no field {}", quote(path[0]));
  for (const std::string& step : path | std::views::drop(1)) {
    const std::size_t index = parse_integer<std::size_t>(step).value_or(-1);
    const Json* next = value->is_object() ? value->get_object().if_contains(step) : nullptr;
    if (value->is_array()) next = value->get_array().if_contains(index);
    value = next == nullptr ? &kNil : next;
  }
  return value;
}

// The key or index of each of its items, with the item.
std::vector<std::pair<Json, const Json*>> numbered_items(const Json& collection) {
  std::vector<std::pair<Json, const Json*>> items;
  for (const Json& item : items_of(collection)) items.emplace_back(items.size(), &item);
  for (const auto& member : members_of(collection))
    items.emplace_back(member.key(), &member.value());
  return items;
}

class Parser {
 public:
  explicit Parser(Strings tokens) : tokens_(std::move(tokens)) {}

  Result<Filter> whole() {
    Filter filter = TRY(joined("or", 0));
    if (next_ < tokens_.size()) return expected("and, or, or the end");
    return [filter = std::move(filter), cost = cost_](const Json& record) -> Result<bool> {
      *cost = 0;
      Result<bool> passes = filter(record);
      if (*cost <= kMostCost) return passes;
      return invalid(
          "the filter exceeds the limit of work for one record: name smaller fields, or fewer");
    };
  }

 private:
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? std::string_view(tokens_[next_ + ahead]) : "";
  }

  bool accept(std::string_view token) {
    const bool found = peek() == token;
    if (found) ++next_;
    return found;
  }

  [[nodiscard]] Failure expected(std::string_view what) const {
    return invalid("expected {}, but found {}", what, peek().empty() ? "the end" : quote(peek()));
  }

  [[nodiscard]] Filter on_field(Strings path, Test test, bool negated) const {
    return [path = std::move(path), test = std::move(test), negated,
            bindings = bindings_](const Json& record) -> Result<bool> {
      return TRY(test(*TRY(field_at(record, path, *bindings)))) != negated;
    };
  }

  // As in `any Tags as tag { ... }`, or with `as key, value`. One name stands for an object's key.
  Result<Filter> quantified(bool any, int depth) {
    const Strings path = TRY(selector());
    if (!accept("as")) return expected("as");
    std::string written;
    while (!accept("{")) written += TRY(value());
    const Strings names = split(written, ",");
    if (written.empty() || names.size() > 2)
      return invalid("as takes one name, or two with a comma");
    const Filter inner = TRY(joined("or", depth + 1));
    if (!accept("}")) return expected("\"}\"");
    return [path, names, inner, any, cost = cost_,
            bindings = bindings_](const Json& record) -> Result<bool> {
      const Json& collection = *TRY(field_at(record, path, *bindings));
      const auto items = numbered_items(collection);
      *cost += 10 * items.size();
      for (const auto& [key, item] : items) {
        if (*cost > kMostCost) break;
        bindings->emplace_back(names[0], names.size() == 1 && collection.is_array() ? item : &key);
        if (names.size() == 2) bindings->emplace_back(names[1], item);
        const Result<bool> passes = inner(record);
        bindings->resize(bindings->size() - names.size());
        if (TRY(passes) == any) return any;
        *cost += kLongest / 16;  // No part of the longest filter is free.
      }
      return !any;
    };
  }

  Result<Filter> joined(std::string_view word, int depth) {
    const bool any = word == "or";
    std::vector<Filter> parts;
    while (parts.empty() || accept(word))
      parts.push_back(TRY(any ? joined("and", depth) : term(depth)));
    return [parts = std::move(parts), any](const Json& record) -> Result<bool> {
      for (const Filter& part : parts) {
        if (TRY(part(record)) == any) return any;
      }
      return !any;
    };
  }

  Result<Filter> term(int depth) {
    if (depth > kDeepest) return invalid("the filter exceeds the nesting limit of {}", kDeepest);
    if (accept("not")) {
      return [inner = TRY(term(depth + 1))](const Json& record) {
        return inner(record).map(std::logical_not());
      };
    }
    if ((peek() == "any" || peek() == "all") && peek(1) != "in" && peek(1) != "not")
      return quantified(tokens_[next_++] == "any", depth);
    if (!accept("(")) return comparison();
    Filter inner = TRY(joined("or", depth + 1));
    if (!accept(")")) return expected("\")\"");
    return inner;
  }

  Result<std::string> value() {
    const std::string token(peek());
    if (token.empty() || contains("(){}[]=!'", token.substr(0, 1))) return expected("a value");
    ++next_;
    if (token[0] == '`') return token.substr(1, token.size() - 2);
    return token[0] == '"' ? parse_json(token).map(to_display_text) : token;
  }

  // `Meta.team`, `Meta["team"]` or "/Meta/team".
  Result<Strings> selector() {
    const bool pointer = peek().starts_with("\"/");
    if (!pointer && peek().starts_with('"')) return expected("a field");
    const std::string head = TRY(value());
    Strings path = pointer ? split(head.substr(1), "/") : split(head, ".");
    while (accept("[")) {
      path.push_back(TRY(value()));
      if (!accept("]")) return expected("\"]\"");
      if (!peek().starts_with('.')) continue;
      std::ranges::move(split(TRY(value()).substr(1), "."), std::back_inserter(path));
    }
    return path;
  }

  Result<Filter> comparison() {
    if (peek(1) == "in" || (peek(1) == "not" && peek(2) == "in")) {
      const std::string wanted = TRY(value());
      const bool negated = accept("not");
      accept("in");
      return on_field(
          TRY(selector()),
          [wanted, cost = cost_](const Json& field) { return holds(field, wanted, *cost); },
          negated);
    }
    const Strings path = TRY(selector());
    const bool is = accept("is");
    const bool differs = !is && accept("!=");
    const bool negated = differs || accept("not");
    if (is && accept("empty")) return on_field(path, is_empty, negated);
    if (is && accept("nil")) return on_field(path, &Json::is_null, negated);
    if (is) return expected("empty or nil");
    if (differs || (!negated && accept("=="))) {
      return on_field(
          path,
          [wanted = TRY(value()), cost = cost_](const Json& field) -> Result<bool> {
            if (field.is_structured())
              return invalid("a list or an object cannot be compared: use contains");
            return !field.is_null() && text_within(field, *cost) == wanted;
          },
          negated);
    }
    if (accept("contains")) {
      return on_field(
          path,
          [wanted = TRY(value()), cost = cost_](const Json& field) {
            return holds(field, wanted, *cost);
          },
          negated);
    }
    if (!accept("matches")) return expected("==, !=, contains, matches or is");
    const auto compiled = compile_bounded(TRY(value()));
    if (!compiled) return invalid("invalid regular expression: {}", compiled.error().message);
    *cost_ += cost_of_match(**compiled, 50);
    if (*cost_ > kMostCost)
      return invalid("the filter's regular expressions exceed the limit of work");
    return on_field(
        path,
        [pattern = *compiled, cost = cost_](const Json& field) {
          const std::string text = text_within(field, *cost);
          *cost += cost_of_match(*pattern, text.size());
          return !field.is_null() && *cost <= kMostCost && RE2::PartialMatch(text, *pattern);
        },
        negated);
  }

  std::shared_ptr<std::size_t> cost_ = std::make_shared<std::size_t>();
  std::shared_ptr<Bindings> bindings_ = std::make_shared<Bindings>();
  Strings tokens_;
  std::size_t next_ = 0;
};

}  // namespace

Result<Filter> parse_filter(std::string_view text) {
  if (text.size() > kLongest) return invalid("the filter exceeds the limit of {} bytes", kLongest);
  return Parser(TRY(tokenize(text))).whole();
}

}  // namespace drover::api
