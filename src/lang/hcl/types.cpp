#include "lang/hcl/types.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/check.h"

namespace drover::hcl {
namespace {

bool is_primitive(const Type& type) { return type.kind <= Kind::kString; }
bool is_keyed(const Type& type) { return type.kind >= Kind::kObject; }

std::optional<Kind> kind_named(std::string_view name, std::initializer_list<Kind> kinds) {
  const auto* found = std::ranges::find(kinds, name, name_of);
  return found == kinds.end() ? std::nullopt : std::optional(*found);
}

Type read_structure(Kind kind, const Expression& shape) {
  Type type{kind};
  if (shape.form != (kind == Kind::kTuple ? Form::kTuple : Form::kObject)) {
    throw Diagnostic(shape.range, "Write tuple([TYPE, ...]) or object({NAME = TYPE, ...}).");
  }
  for (std::size_t i = 0; i < shape.operands.size(); ++i) {
    const Expression& part = shape.operands[i];
    if (kind == Kind::kTuple || i % 2 == 1) {
      type.parts.push_back(read_type(part));
    } else if (part.value.kind() == Kind::kString) {
      type.names.push_back(part.value.string());
    } else {
      throw Diagnostic(part.range, "An object type's keys must be names.");
    }
  }
  return type;
}

// Tuples of one length, or objects with the same attributes, unify part by part.
std::optional<Type> unify_alike(const std::vector<Type>& types) {
  Type result = types.front();
  for (std::size_t i = 0; i < result.parts.size(); ++i) {
    std::vector<Type> column;
    column.reserve(types.size());
    for (const Type& type : types) column.push_back(type.parts[i]);
    std::optional<Type> common = unify(std::move(column));
    if (!common) return std::nullopt;
    result.parts[i] = *std::move(common);
  }
  return result;
}

Type common_type(const Value::Items& values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value& value : values) types.push_back(type_of(value));
  std::optional<Type> common = unify(std::move(types));
  if (!common) throw BadValue("all elements must have the same type");
  return *std::move(common);
}

Value::Items convert_each(Value::Items items, const Type& type) {
  for (Value& item : items) item = convert(item, type);
  if (type.kind != Kind::kNull) return items;
  const Type common = common_type(items);
  for (Value& item : items) item = convert(item, common);
  return items;
}

Value::Items elements_of(const Value& collection) {
  Value::Items elements;
  for (const auto& entry : collection.entries()) elements.push_back(entry.second);
  return elements;
}

Value convert_map(const Value& value, const Type& element) {
  Value::Fields fields = value.fields();
  const Value::Items converted = convert_each(elements_of(value), element);
  auto next = converted.begin();
  for (auto& field : fields) field.second = *next++;
  return {std::move(fields), Kind::kMap};
}

Value convert_object(const Value& value, const Type& type) {
  Value::Fields fields;
  for (std::size_t i = 0; i < type.names.size(); ++i) {
    const Value* field = lookup(value.fields(), type.names[i]);
    if (field == nullptr) throw BadValue("attribute " + quote(type.names[i]) + " is required");
    fields[type.names[i]] = convert(*field, type.parts[i]);
  }
  return fields;
}

Value convert_tuple(const Value& value, const Type& type) {
  Value::Items items = value.items();
  if (items.size() != type.parts.size()) {
    throw BadValue(fmt::format("a tuple of {} elements is required", type.parts.size()));
  }
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = convert(items[i], type.parts[i]);
  return items;
}

}  // namespace

Type read_type(const Expression& expression) {
  using enum Kind;
  const std::string& name = expression.name;
  if (expression.form == Form::kVariable) {
    if (name == "any") return {};
    if (const auto kind = kind_named(name, {kBool, kNumber, kString})) return {*kind};
  } else if (expression.form == Form::kCall && expression.operands.size() == 1) {
    const Expression& argument = expression.operands[0];
    if (const auto kind = kind_named(name, {kList, kSet, kMap})) {
      return {*kind, {read_type(argument)}};
    }
    if (const auto kind = kind_named(name, {kTuple, kObject})) {
      return read_structure(*kind, argument);
    }
  }
  throw Diagnostic(expression.range,
                   "Invalid type: write string, number, bool, any, list(TYPE), set(TYPE), "
                   "map(TYPE), tuple([...]) or object({...}), without quotes." +
                       did_you_mean(name, {"string", "number", "bool", "list", "map", "object"}));
}

Type type_of(const Value& value) {
  Type type{value.kind()};
  if (is_primitive(type)) return type;
  if (type.kind != Kind::kTuple && type.kind != Kind::kObject) {
    return {type.kind, {common_type(elements_of(value))}};
  }
  if (type.kind == Kind::kObject) type.names = keys_of(value.fields());
  for (const Value& element : elements_of(value)) type.parts.push_back(type_of(element));
  return type;
}

std::optional<Type> unify(std::vector<Type> types) {
  std::erase(types, Type{});
  if (types.empty()) return Type{};
  const Type& first = types.front();
  const auto all = [&](auto test) { return std::ranges::all_of(types, test); };
  if (all([&](const Type& type) { return type == first; })) return first;
  if (all(is_primitive)) {
    const bool has_string = std::ranges::count(types, Kind::kString, &Type::kind) > 0;
    return has_string ? std::optional(Type{Kind::kString}) : std::nullopt;
  }
  if (!all([&](const Type& type) {
        return !is_primitive(type) && is_keyed(type) == is_keyed(first);
      })) {
    return std::nullopt;
  }
  if (all([&](const Type& type) {
        return type.kind == first.kind && type.names == first.names &&
               type.parts.size() == first.parts.size();
      })) {
    return unify_alike(types);
  }
  std::vector<Type> elements;
  for (const Type& type : types)
    elements.insert(elements.end(), type.parts.begin(), type.parts.end());
  const std::optional<Type> element = unify(std::move(elements));
  if (!element) return std::nullopt;
  return Type{is_keyed(first) ? Kind::kMap : Kind::kList, {*element}};
}

Value convert(const Value& value, const Type& type) {
  if (value.is_null()) return value;
  switch (type.kind) {
    case Kind::kNull: return value;
    case Kind::kBool: return value.boolean();
    case Kind::kNumber: return value.number();
    case Kind::kString: return value.kind() == Kind::kString ? value : value.string();
    case Kind::kList:
    case Kind::kSet: return {convert_each(value.items(), type.parts[0]), type.kind};
    case Kind::kTuple: return convert_tuple(value, type);
    case Kind::kMap: return convert_map(value, type.parts[0]);
    case Kind::kObject: return convert_object(value, type);
  }
  UNREACHABLE();
}

Value uniform(Value::Items items, Kind kind) { return {convert_each(std::move(items), {}), kind}; }

}  // namespace drover::hcl
