#include "lang/gotemplate/value.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/check.h"
#include "base/text.h"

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
  return *as<std::shared_ptr<const std::string>>("string");
}
const Value::List& Value::list() const { return *as<std::shared_ptr<const List>>("a list"); }
const Value::Map& Value::map() const { return *as<std::shared_ptr<const Map>>("a map"); }

std::string_view Value::type_name() const {
  constexpr std::array kNames{"nil", "bool", "int", "float64", "string", "list", "map"};
  return kNames.at(content_.index());
}

Value Value::with_methods(Map methods) && {
  methods_ = std::make_shared<const Map>(std::move(methods));
  return std::move(*this);
}

const Value* Value::method(std::string_view name) const {
  return methods_ == nullptr ? nullptr : lookup(*methods_, name);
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
  }
  UNREACHABLE();
}

std::size_t Value::weight() const {
  constexpr std::size_t kEach = 32;
  std::size_t sum = kEach + (kind() == Kind::kString ? string().size() : 0);
  if (kind() == Kind::kList) {
    for (const Value& item : list()) sum += item.weight();
  } else if (kind() == Kind::kMap) {
    for (const auto& [key, item] : map()) sum += key.size() + item.weight();
  }
  return sum;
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

}  // namespace drover::gotemplate
