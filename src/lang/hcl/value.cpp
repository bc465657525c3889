#include "lang/hcl/value.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/check.h"
#include "base/text.h"
#include "base/unicode.h"
#include "lang/hcl/source.h"

namespace drover::hcl {

void require_size(std::size_t size) {
  if (size <= kMaxValueSize) return;
  throw LimitExceeded(
      fmt::format("a value exceeds the size limit of {} MiB", kMaxValueSize >> 20U));
}

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::kNull: return "null";
    case Kind::kBool: return "bool";
    case Kind::kNumber: return "number";
    case Kind::kString: return "string";
    case Kind::kTuple: return "tuple";
    case Kind::kList: return "list";
    case Kind::kSet: return "set";
    case Kind::kObject: return "object";
    case Kind::kMap: return "map";
  }
  UNREACHABLE();
}

Value::Value(Number number) : kind_(Kind::kNumber) {
  constexpr std::size_t kFractionSize = 1024;  // It is slow to print, and may print this long.
  if (!number.to_integer()) size_ = kFractionSize;
  data_ = std::move(number);
}

Value::Value(std::string text) : kind_(Kind::kString), size_(kElementSize + text.size()) {
  require_size(size_);
  data_ = std::make_shared<const std::string>(normalize_nfc(std::move(text)));
}

Value::Value(Items items, Kind kind) : kind_(kind) {
  for (const Value& item : items) count(item);
  if (kind == Kind::kSet) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
  }
  data_ = std::make_shared<const Items>(std::move(items));
}

Value::Value(Fields fields, Kind kind) : kind_(kind) {
  for (const auto& [name, field] : fields) {
    size_ += name.size();
    count(field);
  }
  data_ = std::make_shared<const Fields>(std::move(fields));
}

void Value::count(const Value& element) {
  require_size(size_ += element.size_);
  if (element.depth_ >= kMaxValueDepth) {
    throw LimitExceeded(fmt::format("a value exceeds the nesting limit of {}", kMaxValueDepth));
  }
  depth_ = std::max<std::uint8_t>(depth_, element.depth_ + 1);
}

const std::string& Value::held_string() const { return *std::get<Shared<std::string>>(data_); }

void Value::refuse(std::string_view wanted) const {
  const std::string given =
      kind_ == Kind::kString ? "the string " + quote(held_string()) : std::string(name_of(kind_));
  throw BadValue(fmt::format("{} is required, not {}", wanted, given));
}

bool Value::boolean() const {
  if (kind_ == Kind::kBool) return std::get<bool>(data_);
  if (kind_ == Kind::kString) {
    if (held_string() == "true" || held_string() == "1") return true;
    if (held_string() == "false" || held_string() == "0") return false;
  }
  refuse("a bool");
}

Number Value::number() const {
  if (kind_ == Kind::kNumber) return std::get<Number>(data_);
  if (kind_ == Kind::kString) {
    if (const std::optional<Number> parsed = Number::parse(held_string())) return *parsed;
  }
  refuse("a number");
}

std::int64_t Value::integer() const {
  if (const std::optional<std::int64_t> whole = number().to_integer()) return *whole;
  throw BadValue(fmt::format("a whole number is required, not {:.40}", number().text()));
}

std::string Value::string() const {
  if (kind_ == Kind::kString) return held_string();
  if (kind_ == Kind::kNumber) return number().text();
  if (kind_ == Kind::kBool) return boolean() ? "true" : "false";
  refuse("a string");
}

const Value::Items& Value::items() const {
  if (!has_items()) refuse("a list");
  return *std::get<Shared<Items>>(data_);
}

const Value::Fields& Value::fields() const {
  if (!has_fields()) refuse("a map");
  return *std::get<Shared<Fields>>(data_);
}

std::vector<std::pair<Value, Value>> Value::entries() const {
  std::vector<std::pair<Value, Value>> result;
  if (has_fields()) {
    for (const auto& [name, field] : fields()) result.emplace_back(name, field);
    return result;
  }
  if (!has_items()) refuse("a collection");
  for (const Value& item : items()) {
    result.emplace_back(kind_ == Kind::kSet ? item : Value(Number(std::ssize(result))), item);
  }
  return result;
}

std::strong_ordering Value::operator<=>(const Value& other) const {
  if (kind_ != other.kind_) return other.kind_ <=> kind_;  // Null sorts last.
  switch (kind_) {
    case Kind::kNull: return std::strong_ordering::equal;
    case Kind::kBool: return std::compare_three_way()(boolean(), other.boolean());
    case Kind::kNumber: return number() <=> other.number();
    case Kind::kString: return held_string() <=> other.held_string();
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kSet: return items() <=> other.items();
    case Kind::kObject:
    case Kind::kMap: return fields() <=> other.fields();
  }
  UNREACHABLE();
}

}  // namespace drover::hcl
