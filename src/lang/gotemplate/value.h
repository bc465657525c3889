#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace drover::gotemplate {

// Thrown inside this folder, and never out of it.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a template computes with. It never changes, so a copy shares its content.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::map<std::string, Value, std::less<>>;
  enum class Kind : std::uint8_t { kNil, kBool, kInt, kFloat, kString, kList, kMap };

  Value() = default;
  Value(std::same_as<bool> auto flag) : content_(flag) {}
  Value(std::int64_t number) : content_(number) {}
  Value(double number) : content_(number) {}
  Value(std::string text) : content_(std::make_shared<const std::string>(std::move(text))) {}
  Value(List items) : content_(std::make_shared<const List>(std::move(items))) {}
  Value(Map entries) : content_(std::make_shared<const Map>(std::move(entries))) {}

  // The same value with fields that only `.Name` can reach, as Go's methods are.
  [[nodiscard]] Value with_methods(Map methods) &&;
  [[nodiscard]] const Value* method(std::string_view name) const;

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(content_.index()); }
  [[nodiscard]] bool is_number() const { return kind() == Kind::kInt || kind() == Kind::kFloat; }
  [[nodiscard]] std::string_view type_name() const;  // Go's.

  // Each throws a Mistake if it is of another kind.
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;  // Of an integer too.
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] const List& list() const;
  [[nodiscard]] const Map& map() const;

  // False for nil, zero and what is empty.
  [[nodiscard]] bool is_true() const;
  // Roughly how many bytes it takes, with all that it holds.
  [[nodiscard]] std::size_t weight() const;
  // As Go's %v.
  [[nodiscard]] std::string text() const;

 private:
  template <class T>
  const T& as(std::string_view wanted) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<const List>, std::shared_ptr<const Map>>
      content_;
  std::shared_ptr<const Map> methods_;
};

// The shortest digits that read back the same, with an exponent from 10 to the power `limit` up.
std::string shortest_text(double number, int limit);

}  // namespace drover::gotemplate
