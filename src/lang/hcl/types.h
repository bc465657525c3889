#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "lang/hcl/syntax.h"
#include "lang/hcl/value.h"

namespace drover::hcl {

struct Type {
  Kind kind = Kind::kNull;    // kNull stands for `any`.
  std::vector<Type> parts{};  // One for a list, set or map; one each for a tuple or an object.
  Strings names{};            // An object's attributes, in step with `parts`.
  bool operator==(const Type&) const = default;
};

// Reads a constraint such as `map(list(string))`.
Type read_type(const Expression& expression);
Type type_of(const Value& value);
// The type that all of `types` convert to, if there is one.
std::optional<Type> unify(std::vector<Type> types);
Value convert(const Value& value, const Type& type);
// A list or a set of `items`, converted to their common type.
Value uniform(Value::Items items, Kind kind = Kind::kList);

}  // namespace drover::hcl
