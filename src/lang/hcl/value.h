#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "lang/hcl/number.h"

namespace drover::hcl {

constexpr std::size_t kMaxValueSize = 16U << 20U;
constexpr std::size_t kMaxValueDepth = 128;
constexpr std::size_t kElementSize = 16;  // What each element counts for in a value's size.

// Throws LimitExceeded if a value of this size may not be built.
void require_size(std::size_t size);

enum class Kind : std::uint8_t {
  kNull,
  kBool,
  kNumber,
  kString,
  kTuple,
  kList,
  kSet,
  kObject,
  kMap,
};

std::string_view name_of(Kind kind);

// Immutable, and cheap to copy.
class Value {
 public:
  using Items = std::vector<Value>;
  using Fields = std::map<std::string, Value, std::less<>>;

  Value() = default;
  Value(std::same_as<bool> auto flag) : kind_(Kind::kBool), data_(flag) {}
  Value(Number number);
  Value(std::string text);  // Normalised to NFC.
  // A set is sorted and loses its duplicates.
  Value(Items items, Kind kind = Kind::kTuple);
  Value(Fields fields, Kind kind = Kind::kObject);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_null() const { return kind_ == Kind::kNull; }
  [[nodiscard]] bool has_items() const { return kind_ >= Kind::kTuple && kind_ <= Kind::kSet; }
  [[nodiscard]] bool has_fields() const { return kind_ >= Kind::kObject; }
  // Bytes if written out, with shared parts counted each time.
  [[nodiscard]] std::size_t size() const { return size_; }

  // These convert as HCL does ("1" to 1, true to "true"), or throw BadValue.
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] Number number() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] const Items& items() const;
  [[nodiscard]] const Fields& fields() const;

  // Keys and elements, in the order that `for` visits them.
  [[nodiscard]] std::vector<std::pair<Value, Value>> entries() const;

  std::strong_ordering operator<=>(const Value& other) const;
  bool operator==(const Value& other) const { return std::is_eq(*this <=> other); }

 private:
  template <class T>
  using Shared = std::shared_ptr<const T>;

  void count(const Value& element);
  [[noreturn]] void refuse(std::string_view wanted) const;
  [[nodiscard]] const std::string& held_string() const;

  Kind kind_ = Kind::kNull;
  std::uint8_t depth_ = 0;
  std::size_t size_ = kElementSize;
  std::variant<bool, Number, Shared<std::string>, Shared<Items>, Shared<Fields>> data_;
};

}  // namespace drover::hcl
