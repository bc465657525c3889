#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace drover {

using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

constexpr std::size_t kMaxJsonDepth = 128;

struct JsonSyntaxError {
  std::size_t offset;
  std::string message;
};
tl::expected<Json, JsonSyntaxError> parse_json_at(std::string_view text);
Result<Json> parse_json(std::string_view text);

// Compact, with sorted keys.
std::string to_text(const Json& json);
std::string to_indented_text(const Json& json);

// Lenient reads, in the manner of Go: keys match in any case, and what is absent or of another
// type reads as the zero value.
const Json& at(const Json& object, std::string_view key);
std::string text_at(const Json& object, std::string_view key);
std::int64_t integer_at(const Json& object, std::string_view key);
double number_at(const Json& object, std::string_view key);
bool flag_at(const Json& object, std::string_view key);
std::span<const Json> items_of(const Json& array);
const JsonObject& members_of(const Json& object);
std::span<const Json> items_at(const Json& object, std::string_view key);
const JsonObject& fields_at(const Json& object, std::string_view key);

// Null, or an empty string, list or object.
bool is_empty(const Json& json);
// Whether the value is empty, 0 or false, which Go cannot tell from a field that was never set.
bool is_zero(const Json& json);
// A string as it stands, null as nothing, and all else as JSON.
std::string to_display_text(const Json& json);

}  // namespace drover
