#include "lang/hcl/json.h"

namespace drover::hcl {

Json to_json(const Value& value) {
  if (value.has_items()) {
    JsonArray array;
    for (const Value& item : value.items()) array.push_back(to_json(item));
    return array;
  }
  if (value.has_fields()) {
    JsonObject object;
    for (const auto& [name, field] : value.fields()) object[name] = to_json(field);
    return object;
  }
  if (value.kind() == Kind::kBool) return value.boolean();
  if (value.kind() == Kind::kString) return boost::json::string(value.string());
  if (value.kind() != Kind::kNumber) return nullptr;
  if (const std::optional<std::int64_t> whole = value.number().to_integer()) return *whole;
  return value.number().to_double();
}

Value from_json(const Json& json) {
  if (json.is_array()) {
    Value::Items items;
    for (const Json& item : json.get_array()) items.push_back(from_json(item));
    return items;
  }
  if (json.is_object()) {
    Value::Fields fields;
    for (const auto& field : json.get_object()) fields[field.key()] = from_json(field.value());
    return fields;
  }
  if (json.is_bool()) return json.get_bool();
  if (json.is_string()) return std::string(json.get_string());
  return json.is_number() ? Value(Value(to_text(json)).number()) : Value();
}

}  // namespace drover::hcl
