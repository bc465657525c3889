#include "formats/manifest/fields.h"

#include <algorithm>

#include "model/validate.h"

namespace drover::formats {
namespace {

std::string text_of(const Json& value, const model::Place& place) {
  std::string text = value.is_structured() ? "" : to_display_text(value);
  place.require(!value.is_structured(), "", "it must be text");
  place.require(std::erase(text, '\0') == 0, "", "text cannot hold a null character");
  return text;
}

bool says_nothing(const Json& value) { return is_empty(value) || value == Json(false); }

}  // namespace

void Fields::read(const Json& json, const model::Place& errors, const model::Place& warnings,
                  const Reader& reader) {
  errors.require(json.is_object(), "", "it must be a mapping");
  if (!json.is_object()) return;
  Fields fields(json.get_object(), errors, warnings);
  reader(fields);
  for (const auto& member : json.get_object()) {
    if (errors.is_full() || fields.is_all_known_) break;
    if (std::ranges::count(fields.known_, member.key()) == 0)
      fields.require(false, member.key(), "unknown field.{}",
                     did_you_mean(member.key(), fields.known_));
  }
}

const Json& Fields::raw(std::string_view key) {
  static const Json kNull;
  known_.emplace_back(key);
  const Json* value = object_.if_contains(key);
  return value == nullptr ? kNull : *value;
}

std::string Fields::text(std::string_view key, std::string_view fallback) {
  const Json& value = raw(key);
  std::string found = value.is_null() ? "" : text_of(value, errors_.at(std::string(key)));
  return found.empty() ? std::string(fallback) : found;
}

std::string Fields::required_text(std::string_view key) {
  require(!is_empty(raw(key)), key, "it is required");
  return text(key);
}

std::string Fields::choice(std::string_view key, const Strings& choices) {
  std::string given = text(key, choices[0]);
  if (std::ranges::count(choices, given) > 0) return given;
  require(false, key, "{} is not supported: it must be one of {}", quote(given),
          trim(join(choices, ", "), ", "));
  return choices[0];
}

std::optional<int> Fields::whole(std::string_view key, int least, int most) {
  const Json& value = raw(key);
  if (value.is_int64() && value.get_int64() >= least && value.get_int64() <= most)
    return static_cast<int>(value.get_int64());
  require(value.is_null(), key, "it must be a whole number{} from {} to the limit of {}",
          value.is_string() ? " in plain digits, with no quotes," : "", least, most);
  return std::nullopt;
}

std::optional<Duration> Fields::seconds(std::string_view key, int least) {
  const std::optional<int> count = whole(key, least);
  if (!count) return std::nullopt;
  return std::min<Duration>(std::chrono::seconds(*count), model::kLongestWait);
}

// Kubernetes reads YAML 1.1, which has these spellings too.
std::optional<bool> Fields::flag(std::string_view key) {
  const std::string word = ascii_lower(text(key));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  require(word.empty(), key, "it must be true or false");
  return std::nullopt;
}

Strings Fields::texts(std::string_view key) {
  const Json& value = raw(key);
  require(value.is_null() || value.is_array(), key, "it must be a list");
  Strings all;
  const model::Place list = errors_.at(std::string(key));
  for (const Json& item : items_of(value))
    all.push_back(text_of(item, list.at(model::index_step(all.size()))));
  return all;
}

StringMap Fields::text_map(std::string_view key) {
  StringMap all;
  const Json& value = raw(key);
  require(value.is_null() || value.is_object(), key, "it must be a mapping");
  if (!value.is_object()) return all;
  const model::Place map = errors_.at(std::string(key));
  for (const auto& member : value.get_object())
    all[member.key()] = text_of(member.value(), map.at(member.key()));
  return all;
}

bool Fields::object(std::string_view key, const Reader& reader) {
  const Json& value = raw(key);
  if (value.is_null()) return false;
  read(value, errors_.at(std::string(key)), warnings_.at(std::string(key)), reader);
  return true;
}

void Fields::list(std::string_view key, std::size_t most, const Reader& reader) {
  const Json& value = raw(key);
  const std::span<const Json> items = items_of(value);
  require(value.is_null() || value.is_array(), key, "it must be a list");
  require(items.size() <= most, key, "{} items exceed the limit of {}", items.size(), most);
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    read(items[i], errors_.at(std::string(key)).at(model::index_step(i)),
         warnings_.at(std::string(key)).at(model::index_step(i)), reader);
  }
}

void Fields::skip(std::string_view keys) {
  for (const std::string& key : split(keys, " ")) raw(key);
}

void Fields::warn(std::string_view key, std::string message) const {
  warnings_.at(std::string(key)).report(std::move(message));
}

void Fields::warn_of(std::string_view keys, std::string_view why) {
  for (const std::string& key : split(keys, " ")) {
    if (!says_nothing(raw(key))) warn(key, fmt::format("it has no effect: {}", why));
  }
}

void Fields::refuse(std::string_view keys, std::string_view hint) {
  for (const std::string& key : split(keys, " "))
    require(says_nothing(raw(key)), key, "it is not supported{}{}", hint.empty() ? "" : ": ", hint);
}

void Fields::refuse_unless(std::string_view key, const Strings& harmless, std::string_view hint) {
  const std::string given = text(key, harmless[0]);
  require(std::ranges::count(harmless, given) > 0, key, "{} is not supported{}{}", quote(given),
          hint.empty() ? "" : ": ", hint);
}

}  // namespace drover::formats
