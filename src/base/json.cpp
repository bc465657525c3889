#include "base/json.h"

#include <algorithm>
#include <boost/json/parser.hpp>
#include <vector>

#include "base/json_writer.h"
#include "base/text.h"

namespace drover {
namespace {

using Field = boost::json::key_value_pair;

std::vector<const Field*> sorted_fields(const JsonObject& object) {
  std::vector<const Field*> fields;
  for (const Field& field : object) fields.push_back(&field);
  std::ranges::sort(fields, {}, [](const Field* field) { return std::string_view(field->key()); });
  return fields;
}

void write(JsonWriter& out, const Json& json) {
  using enum boost::json::kind;
  switch (json.kind()) {
    case null: out.value(nullptr); break;
    case bool_: out.value(json.get_bool()); break;
    case int64: out.value(json.get_int64()); break;
    case uint64: out.value(json.get_uint64()); break;
    case double_: out.value(json.get_double()); break;
    case string: out.value(std::string_view(json.get_string())); break;
    case array: out.array(json.get_array(), [&](const Json& item) { write(out, item); }); break;
    case object:
      out.object([&] {
        for (const Field* field : sorted_fields(json.get_object())) {
          write(out.key(field->key()), field->value());
        }
      });
  }
}

std::string indented(const Json& json, const std::string& margin) {
  if (!json.is_structured() || is_empty(json)) return to_text(json);
  const std::string inner = margin + "    ";
  Strings lines;
  for (const Json& item : items_of(json)) lines.push_back(inner + indented(item, inner));
  if (json.is_array()) return fmt::format("[\n{}\n{}]", join(lines, ",\n"), margin);
  for (const Field* field : sorted_fields(json.get_object())) {
    lines.push_back(
        fmt::format("{}{}: {}", inner, to_text(field->key()), indented(field->value(), inner)));
  }
  return fmt::format("{{\n{}\n{}}}", join(lines, ",\n"), margin);
}

}  // namespace

tl::expected<Json, JsonSyntaxError> parse_json_at(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  boost::json::parser parser({}, options);
  boost::json::error_code error;
  const std::size_t offset = parser.write(text, error);
  if (!error) return parser.release();
  const bool too_deep = error == boost::json::error::too_deep;
  return tl::unexpected(JsonSyntaxError{
      offset, too_deep ? fmt::format("nesting is deeper than the limit of {}", kMaxJsonDepth)
                       : error.message()});
}

Result<Json> parse_json(std::string_view text) {
  auto json = parse_json_at(text);
  if (json) return *std::move(json);
  const std::string_view before = text.substr(0, json.error().offset);
  return invalid("invalid JSON at line {}, byte {}: {}", std::ranges::count(before, '\n') + 1,
                 before.size() - (before.rfind('\n') + 1) + 1, json.error().message);
}

std::string to_text(const Json& json) {
  JsonWriter out;
  write(out, json);
  return out.take();
}

std::string to_indented_text(const Json& json) { return indented(json, ""); }

const Json& at(const Json& object, std::string_view key) {
  static const Json kNull;
  if (!object.is_object()) return kNull;
  if (const Json* exact = object.get_object().if_contains(key)) return *exact;
  for (const Field& field : object.get_object()) {
    if (equal_ignoring_case(field.key(), key)) return field.value();
  }
  return kNull;
}

std::string text_at(const Json& object, std::string_view key) {
  const Json& value = at(object, key);
  return value.is_string() ? std::string(value.get_string()) : "";
}

std::int64_t integer_at(const Json& object, std::string_view key) {
  const Json& value = at(object, key);
  return value.is_int64() ? value.get_int64() : 0;
}

double number_at(const Json& object, std::string_view key) {
  const Json& value = at(object, key);
  return value.is_number() ? value.to_number<double>() : 0;
}

bool flag_at(const Json& object, std::string_view key) { return at(object, key) == Json(true); }

std::span<const Json> items_of(const Json& array) {
  if (!array.is_array()) return {};
  return {array.get_array().data(), array.get_array().size()};
}

std::span<const Json> items_at(const Json& object, std::string_view key) {
  return items_of(at(object, key));
}

const JsonObject& members_of(const Json& object) {
  static const JsonObject kEmpty;
  return object.is_object() ? object.get_object() : kEmpty;
}

const JsonObject& fields_at(const Json& object, std::string_view key) {
  return members_of(at(object, key));
}

bool is_empty(const Json& json) {
  return json.is_null() || (json.is_string() && json.get_string().empty()) ||
         (json.is_array() && json.get_array().empty()) ||
         (json.is_object() && json.get_object().empty());
}

bool is_zero(const Json& json) { return is_empty(json) || json == Json(0) || json == Json(false); }

std::string to_display_text(const Json& json) {
  if (json.is_null()) return "";
  return json.is_string() ? std::string(json.get_string()) : to_text(json);
}

}  // namespace drover
