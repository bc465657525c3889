#include "lang/gotemplate/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/check.h"
#include "base/text.h"
#include "lang/gotemplate/template.h"

namespace drover::gotemplate {

template <class T>
const T& Value::as(std::string_view wanted) const {
  if (const T* held = std::get_if<T>(&content_)) return *held;
  throw Mistake(fmt::format("expected {}; got {}", wanted, type_name()));
}

bool Value::boolean() const { return as<bool>("bool"); }
std::int64_t Value::integer() const { return as<std::int64_t>("int"); }
double Value::number() const {
  return kind() == Kind::kInt ? static_cast<double>(integer()) : as<double>("a number");
}
const std::string& Value::string() const {
  if (kind() == Kind::kStruct && record().is_text) return *record().text;
  return *as<std::shared_ptr<const std::string>>("string");
}
const Value::List& Value::list() const { return *as<std::shared_ptr<const List>>("a list"); }
const Value::Map& Value::map() const { return *as<std::shared_ptr<Map>>("a map"); }
const Struct& Value::record() const { return *as<std::shared_ptr<const Struct>>("a struct"); }

Value::Value(Struct record) : content_(std::make_shared<const Struct>(std::move(record))) {}

Value Value::of_int64(std::int64_t number) {
  static const auto kTraits = std::make_shared<const Traits>(Traits{"int64"});
  Value value(number);
  value.traits_ = kTraits;
  return value;
}

Value Value::of_strings(const Strings& texts) {
  return Value(List(texts.begin(), texts.end())).with({"[]string"});
}

Value Value::of_strings(const StringMap& texts) {
  return Value(Map(texts.begin(), texts.end()))
      .with({.type = "map[string]string", .absent = std::string()});
}

Value Value::nil_list() { return Value(List()).with({.is_nil = true}); }

Value Value::with(Traits traits) && {
  traits_ = std::make_shared<const Traits>(std::move(traits));
  return std::move(*this);
}

const Traits& Value::traits() const {
  static const Traits kNone;
  return traits_ == nullptr ? kNone : *traits_;
}

std::string_view Value::type_name() const {
  constexpr std::array kNames{
      "<nil>", "bool", "int", "float64", "string", "[]interface {}", "map[string]interface {}"};
  if (kind() == Kind::kStruct) return record().type;
  return traits().type.empty() ? kNames.at(content_.index()) : traits().type;
}

bool Value::is_text() const {
  return kind() == Kind::kString || (kind() == Kind::kStruct && record().is_text);
}

Value Value::at(std::string_view key) const {
  const Value* found = lookup(map(), key);
  return found == nullptr ? traits().absent : *found;
}

bool Value::is_true() const {
  switch (kind()) {
    case Kind::kNil: return false;
    case Kind::kBool: return boolean();
    case Kind::kInt:
    case Kind::kFloat: return number() != 0;
    case Kind::kString: return !string().empty();
    case Kind::kList: return !list().empty();
    case Kind::kMap: return !map().empty();
    case Kind::kStruct: return true;
  }
  UNREACHABLE();
}

std::size_t Value::weight() const {
  std::size_t sum = 0;
  add_weight(sum, 0);
  return sum;
}

void Value::add_weight(std::size_t& sum, int depth) const {
  constexpr std::size_t kEach = 32;
  constexpr int kDeepest = 3 * kMaxDepth;
  if (depth > kDeepest)
    throw Mistake(fmt::format("a value exceeds the nesting limit of {}", kDeepest));
  if (sum > kMaxSteps * kBytesPerStep)
    throw Mistake(fmt::format("it exceeds the limit of {} steps", kMaxSteps));
  sum += kEach + (is_text() ? string().size() : 0);
  if (kind() == Kind::kList) {
    for (const Value& item : list()) item.add_weight(sum, depth + 1);
  } else if (kind() == Kind::kMap) {
    for (const auto& [key, item] : map()) item.add_weight(sum += key.size(), depth + 1);
  } else if (kind() == Kind::kStruct && !is_text()) {
    for (const auto& [name, field] : record().fields) field.add_weight(sum, depth + 1);
  }
}

std::string Value::text() const {
  Strings parts;
  switch (kind()) {
    case Kind::kNil: return "<nil>";
    case Kind::kBool: return boolean() ? "true" : "false";
    case Kind::kInt: return std::to_string(integer());
    case Kind::kFloat: return shortest_text(number(), 6);
    case Kind::kString: return string();
    case Kind::kList:
      for (const Value& item : list()) parts.push_back(item.text());
      return "[" + join(parts, " ") + "]";
    case Kind::kMap:
      for (const auto& [key, item] : map()) parts.push_back(key + ":" + item.text());
      return "map[" + join(parts, " ") + "]";
    case Kind::kStruct:
      if (record().text) return *record().text;
      for (const auto& [name, field] : record().fields) parts.push_back(field.text());
      return "{" + join(parts, " ") + "}";
  }
  UNREACHABLE();
}

std::string shortest_text(double number, int limit) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  const double size = std::abs(number);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < std::pow(10, limit));
  std::array<char, 64> digits{};
  const auto written =
      std::to_chars(digits.begin(), digits.end(), number,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific);
  return {digits.data(), written.ptr};
}

std::string padded_key(std::int64_t number) { return fmt::format("{:020}", number); }

bool are_identical(const Value& a, const Value& b) {
  const auto are_same_entries = [](const auto& x, const auto& y) {
    return x.first == y.first && are_identical(x.second, y.second);
  };
  if (a.kind() != b.kind()) return false;
  switch (a.kind()) {
    case Kind::kNil: return true;
    case Kind::kBool: return a.boolean() == b.boolean();
    case Kind::kInt: return a.integer() == b.integer();
    case Kind::kFloat: return a.number() == b.number();
    case Kind::kString: return a.string() == b.string();
    case Kind::kList: return std::ranges::equal(a.list(), b.list(), are_identical);
    case Kind::kMap: return std::ranges::equal(a.map(), b.map(), are_same_entries);
    case Kind::kStruct:
      return a.record().text == b.record().text &&
             std::ranges::equal(a.record().fields, b.record().fields, are_same_entries);
  }
  UNREACHABLE();
}

std::string fixed_text(double number) {
  std::array<char, 512> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr};
}

std::optional<double> parse_float(std::string_view text) {
  const std::string plain = replace_all(text, "_", "");
  // strtod alone would skip spaces, and take hexadecimal digits with no exponent.
  if (plain.empty() || plain != trim(plain) ||
      contains(ascii_lower(plain), "x") != contains(ascii_lower(plain), "p"))
    return std::nullopt;
  char* end = nullptr;
  errno = 0;
  const double number = std::strtod(plain.c_str(), &end);
  if (end != plain.c_str() + plain.size() || (errno == ERANGE && std::isinf(number)))
    return std::nullopt;
  return number;
}

}  // namespace drover::gotemplate
