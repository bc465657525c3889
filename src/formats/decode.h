#pragma once

#include "formats/places.h"
#include "formats/schema.h"
#include "lang/hcl/dynamic.h"

namespace drover::formats {

// Turns HCL into JSON as a schema directs. Throws hcl::Diagnostic.
class Decoder {
 public:
  // If `objects_as_blocks`, `x = {...}` may stand for any block, as in the older dialect and JSON.
  explicit Decoder(bool objects_as_blocks) : objects_as_blocks_(objects_as_blocks) {}

  JsonObject body(const hcl::Body& body, const Schema& schema, const hcl::Scope& scope);
  JsonObject block(const hcl::Instance& block, const Field& field);

  [[nodiscard]] Places take_places() { return std::move(places_); }

 private:
  void add_block(const hcl::Instance& block, const Field& field, JsonObject& parent);
  JsonObject map(const hcl::Body& body, Shape shape, const hcl::Scope& scope);
  JsonObject free_form(const hcl::Body& body, const hcl::Scope& scope);
  void note(const std::string& step, const hcl::Range& range);

  bool objects_as_blocks_;
  Strings path_;
  Places places_;
};

// The blocks that `attribute` stands for, taking `labels` levels of its keys as their labels.
std::vector<hcl::Block> as_blocks(const hcl::Attribute& attribute, int labels);

}  // namespace drover::formats
