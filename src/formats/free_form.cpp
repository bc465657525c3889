#include "formats/free_form.h"

#include <algorithm>

#include "base/check.h"

namespace drover::formats {
namespace {

std::size_t depth_of(const Json& json) {
  std::size_t deepest = 0;
  for (const Json& item : items_of(json)) deepest = std::max(deepest, depth_of(item));
  if (json.is_object()) {
    for (const auto& member : json.get_object())
      deepest = std::max(deepest, depth_of(member.value()));
  }
  return deepest + 1;
}

// A block, or an object written in place, comes as a list of objects. Null if it is neither.
Json merged(const Json& json) {
  if (!json.is_array()) return json.is_object() ? json : nullptr;
  JsonObject all;
  for (const Json& item : json.get_array()) {
    if (!item.is_object()) return nullptr;
    for (const auto& member : item.get_object()) all[member.key()] = member.value();
  }
  return all;
}

// Each of these gives null for a value that does not fit.

Json as_text(const Json& json) {
  const std::string text = to_display_text(json);
  const bool fits = json.is_primitive() && !json.is_null() && text.find('\0') == std::string::npos;
  return fits ? Json(text) : nullptr;
}

Json as_list(const Json& json, const std::function<Json(const Json&)>& convert) {
  JsonArray list;
  for (const Json& item : items_of(json)) list.push_back(convert(item));
  return json.is_array() && std::ranges::none_of(list, &Json::is_null) ? Json(list) : nullptr;
}

Json as_text_map(const Json& json) {
  Json map = merged(json);
  if (map.is_null()) return nullptr;
  for (auto& member : map.get_object()) {
    member.value() = as_text(member.value());
    if (member.value().is_null()) return nullptr;
  }
  return map;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : nullptr;
}

// Returns the shaped value and, for the error if that is null, a description of the expected shape.
std::pair<Json, std::string_view> shaped(const Json& json, const Field& field,
                                         std::string_view owner, const model::Place& place) {
  const auto as_block = [&](const Json& item) -> Json {
    const Json block = merged(item);
    if (block.is_null()) return nullptr;
    return shape_free_form(block, field.fields, owner, place.at(field.name));
  };
  const std::string text = to_display_text(json);
  switch (field.shape) {
    case Shape::kText: return {as_text(json), "a string"};
    case Shape::kWhole: return {or_null(parse_integer<std::int64_t>(text)), "a whole number"};
    case Shape::kFlag: return {or_null(parse_bool(text)), "true or false"};
    case Shape::kDuration: {
      const Duration length = parse_duration(text).value_or(-1s);
      return {length < 0s ? nullptr : Json(length.count()), R"(a duration such as "30s")"};
    }
    case Shape::kTexts: return {as_list(json, as_text), "a list of strings"};
    case Shape::kTextMap: return {as_text_map(json), "a block of strings"};
    case Shape::kBlock: return {as_block(json), "a block"};
    case Shape::kBlockList: return {as_list(json, as_block), "a list of blocks"};
    case Shape::kAnything: return {json, ""};
    case Shape::kWholes:
    case Shape::kTextsMap:
    case Shape::kFreeForm:
    case Shape::kBlockMap: break;
  }
  UNREACHABLE();
}

}  // namespace

std::optional<Json> parse_free_form(const RawJson& raw, std::string_view name,
                                    const model::Place& place) {
  constexpr std::size_t kMaxDepth = kMaxJsonDepth / 2;  // Leaves room for the enclosing JSON.
  const Result<Json> json = parse_json(raw.text);
  if (json && depth_of(*json) <= kMaxDepth) return std::make_optional<Json>(*json);
  place.report(fmt::format("{} exceeds the nesting limit of {}", name, kMaxDepth));
  return std::nullopt;
}

JsonObject shape_free_form(const Json& block, const Schema& schema, std::string_view owner,
                           const model::Place& place) {
  static const JsonObject kEmpty;
  const JsonObject& given = block.is_object() ? block.get_object() : kEmpty;
  JsonObject result;
  Strings names;
  for (const Field& field : schema) {
    names.push_back(field.name);
    const Json* value = given.if_contains(field.name);
    if (value == nullptr || value->is_null() || *value == "") {
      place.require(!field.is_required, "", "The argument {} is required", quote(field.name));
      if (!field.fallback.is_null()) result[field.name] = field.fallback;
      if (field.is_implied) result[field.name] = shape_free_form({}, field.fields, owner, place);
    } else if (!field.refusal.empty()) {
      place.require(is_zero(*value), field.name, "{}", field.refusal);
    } else {
      auto [json, wanted] = shaped(*value, field, owner, place);
      place.require(!json.is_null(), field.name, "{} must be {}", field.name, wanted);
      result[field.name] = std::move(json);
    }
  }
  for (const auto& member : given) {
    place.require(std::ranges::count(names, member.key()) > 0, member.key(),
                  "Unsupported argument {} for {}.{}", quote(member.key()), owner,
                  did_you_mean(member.key(), names));
  }
  return result;
}

Strings texts_at(const Json& block, std::string_view key) {
  Strings texts;
  for (const Json& item : items_at(block, key)) texts.push_back(to_display_text(item));
  return texts;
}

StringMap text_map_at(const Json& block, std::string_view key) {
  StringMap map;
  for (const auto& member : fields_at(block, key))
    map[member.key()] = to_display_text(member.value());
  return map;
}

}  // namespace drover::formats
