#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "base/text.h"

namespace drover::gotemplate {

// Thrown inside this folder, and never out of it.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Struct;
struct Traits;

// What a template computes with. A copy shares its content. As in Go, a map can be changed through
// any of its copies; nothing else can change.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::map<std::string, Value, std::less<>>;
  enum class Kind : std::uint8_t { kNil, kBool, kInt, kFloat, kString, kList, kMap, kStruct };

  Value() = default;
  Value(std::same_as<bool> auto flag) : content_(flag) {}
  Value(std::int64_t number) : content_(number) {}
  Value(double number) : content_(number) {}
  Value(std::string text) : content_(std::make_shared<const std::string>(std::move(text))) {}
  Value(List items) : content_(std::make_shared<const List>(std::move(items))) {}
  Value(Map entries) : content_(std::make_shared<Map>(std::move(entries))) {}
  Value(Struct record);

  // These have Go's types int64, []string and map[string]string.
  static Value of_int64(std::int64_t number);
  static Value of_strings(const Strings& texts);
  static Value of_strings(const StringMap& texts);
  // An empty list that JSON writes as null.
  static Value nil_list();

  [[nodiscard]] Value with(Traits traits) &&;
  [[nodiscard]] const Traits& traits() const;

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(content_.index()); }
  [[nodiscard]] bool is_number() const { return kind() == Kind::kInt || kind() == Kind::kFloat; }
  [[nodiscard]] std::string_view type_name() const;  // Go's.

  // Each throws a Mistake if it is of another kind.
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double number() const;              // Of an integer too.
  [[nodiscard]] const std::string& string() const;  // Of a struct that `is_text` too.
  [[nodiscard]] const List& list() const;
  [[nodiscard]] const Map& map() const;
  [[nodiscard]] const Struct& record() const;

  [[nodiscard]] bool is_text() const;  // Whether string() would succeed.
  // A map's entry, or what its type gives for an absent one.
  [[nodiscard]] Value at(std::string_view key) const;

  // False for nil, zero and what is empty.
  [[nodiscard]] bool is_true() const;
  // Roughly how many bytes it takes, with all that it holds. It throws a Mistake for a value that
  // is too large or too deep, as one that holds itself is. So weigh a value before walking it.
  [[nodiscard]] std::size_t weight() const;
  // As Go's %v.
  [[nodiscard]] std::string text() const;

 private:
  template <class T>
  const T& as(std::string_view wanted) const;
  void add_weight(std::size_t& sum, int depth) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::shared_ptr<const std::string>,
               std::shared_ptr<const List>, std::shared_ptr<Map>, std::shared_ptr<const Struct>>
      content_;
  std::shared_ptr<const Traits> traits_;
};

using Kind = Value::Kind;
using Arguments = std::span<const Value>;
// Calls the method of that name. Empty if there is none.
using Methods = std::function<std::optional<Value>(std::string_view name, Arguments)>;

// What a Go type adds to a plain value.
struct Traits {
  std::string_view type{};
  Methods methods{};
  Value absent{};                 // What a map gives for a key that it lacks.
  bool has_fixed_keys = false;    // If set, `.Name` fails for a key that the map lacks.
  bool has_integer_keys = false;  // If set, each key is padded_key() of an integer.
  bool is_nil = false;
};

std::string padded_key(std::int64_t number);

// A Go struct. It is always true, and keeps its fields in order.
struct Struct {
  std::string_view type;
  std::vector<std::pair<std::string, Value>> fields{};
  std::optional<std::string> text{};  // How it prints, if not as its fields.
  std::optional<Value> in_json{};     // What JSON has for it, if not its fields.
  bool is_text = false;               // If set, `text` can stand where a string is wanted.
  Methods methods{};
  std::any native{};
};

// The `native` of a struct of that type. It throws a Mistake for any other value.
template <class T>
const T& native_of(const Value& value, std::string_view wanted) {
  const T* native =
      value.kind() == Value::Kind::kStruct ? std::any_cast<T>(&value.record().native) : nullptr;
  if (native == nullptr)
    throw Mistake("expected " + std::string(wanted) + "; got " + std::string(value.type_name()));
  return *native;
}

// Equal in kind and in content, as for Go's reflect.DeepEqual.
bool are_identical(const Value& a, const Value& b);

// The shortest digits that read back the same, with an exponent from 10 to the power `limit` up.
std::string shortest_text(double number, int limit);

// Likewise, with no exponent.
std::string fixed_text(double number);
// As Go's strconv.ParseFloat.
std::optional<double> parse_float(std::string_view text);

}  // namespace drover::gotemplate
