#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/time.h"

namespace drover::formats {

enum class Shape : std::uint8_t {
  // Arguments.
  kText,
  kWhole,
  kFlag,
  kDuration,
  kTexts,
  kWholes,
  // Blocks with keys of the author's choosing.
  kTextMap,
  kTextsMap,
  kFreeForm,
  kAnything,  // A block or an argument, whose content is not looked at closely.
  // Blocks with a schema.
  kBlock,
  kBlockList,
  kBlockMap,  // Keyed by label.
};

struct Field;
using Schema = std::vector<Field>;

// One key of an HCL language, and its place in JSON. One table of these drives reading, defaults,
// suggestions and refusals.
struct Field {
  Shape shape;
  std::string name;  // In HCL.
  std::string key;   // In JSON: by default, the name in Nomad's PascalCase.
  Schema fields;
  Json fallback;
  std::string label_key;  // If set, the block takes a label, and stores it here.
  std::string refusal;    // If set, a job that uses the field is refused with this reason.
  bool is_required = false;
  bool is_implied = false;    // An absent block counts as an empty one, so its defaults apply.
  bool is_json_only = false;  // Another key sets it in HCL.
  bool is_argument_too = false;
  bool is_zero_unset = false;              // In an agent's configuration, 0 leaves it as it was.
  void (*rewrite)(JsonObject&) = nullptr;  // Turns HCL's shorthands into their JSON.

  // The members below apply only to a job's keys. formats/job_changes.h reads them.
  bool is_in_place = false;      // If false, a change to the key replaces the allocation.
  bool always_replaces = false;  // Any change below it does so, whatever its keys say.
  std::string if_empty{};        // The text that an empty value stands for.
  // The node feature that the key needs. A node without it would ignore the key.
  std::string_view feature{};
  Schema internal_fields{};  // The schema of the block's members that only Drover itself sets.

  [[nodiscard]] bool is_block() const { return shape >= Shape::kTextMap; }

  Field as(std::string json_key) &&;
  Field or_else(Json value) &&;
  Field or_else(const char* value) && { return std::move(*this).or_else(Json(value)); }
  Field or_else(Duration value) && { return std::move(*this).or_else(Json(value.count())); }
  Field labelled(std::string json_key = "Name") &&;
  Field not_yet() &&;
  Field refused(std::string reason) &&;
  Field required() &&;
  Field implied() &&;
  Field json_only() &&;
  Field or_argument() &&;
  Field nonzero() &&;
  Field then(void (*function)(JsonObject&)) &&;
  Field in_place() &&;
  Field replaces() &&;
  Field empty_means(std::string text) &&;
  Field needs(std::string_view node_feature) &&;
  Field with_internal(Schema members) &&;
};

// The field of `block` with that JSON key, internal ones included. Null if either is absent.
const Field* field_of(const Field* block, std::string_view key);

Field text(std::string_view name);
Field whole(std::string_view name);
Field flag(std::string_view name);
Field duration(std::string_view name);
Field texts(std::string_view name);
Field wholes(std::string_view name);
Field text_map(std::string_view name);
Field texts_map(std::string_view name);
Field free_form(std::string_view name);
Field anything(std::string_view name);
Field block(std::string_view name, Schema fields);
// The JSON key is the plural of the name.
Field blocks(std::string_view name, Schema fields);
Field block_map(std::string_view name, Schema fields);

// Removes a key from an object, and returns its value or null.
Json take(JsonObject& object, std::string_view key);

}  // namespace drover::formats
