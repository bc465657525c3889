#include "formats/schema.h"

#include "base/reflect.h"

namespace drover::formats {
namespace {

Field make(Shape shape, std::string_view name, Schema fields = {}) {
  std::string key = reflect::key_for(name, reflect::Keys::kNomad);
  if (shape == Shape::kBlockList || shape == Shape::kBlockMap) key += 's';
  return {.shape = shape,
          .name = std::string(name),
          .key = std::move(key),
          .fields = std::move(fields)};
}

template <class T>
Field with(Field& field, T Field::* member, std::type_identity_t<T> value) {
  field.*member = std::move(value);
  return std::move(field);
}

}  // namespace

Field Field::as(std::string json_key) && { return with(*this, &Field::key, std::move(json_key)); }
Field Field::or_else(Json value) && { return with(*this, &Field::fallback, std::move(value)); }
Field Field::labelled(std::string json_key) && {
  return with(*this, &Field::label_key, std::move(json_key));
}
Field Field::not_yet() && { return with(*this, &Field::refusal, name + " is not supported yet"); }
Field Field::refused(std::string reason) && {
  return with(*this, &Field::refusal, std::move(reason));
}
Field Field::required() && { return with(*this, &Field::is_required, true); }
Field Field::implied() && { return with(*this, &Field::is_implied, true); }
Field Field::json_only() && { return with(*this, &Field::is_json_only, true); }
Field Field::nonzero() && {
  is_zero_unset = true;
  return std::move(*this);
}

Field Field::or_argument() && { return with(*this, &Field::is_argument_too, true); }
Field Field::then(void (*function)(JsonObject&)) && {
  return with(*this, &Field::rewrite, function);
}

Field Field::in_place() && { return with(*this, &Field::is_in_place, true); }
Field Field::replaces() && { return with(*this, &Field::always_replaces, true); }
Field Field::empty_means(std::string text) && {
  return with(*this, &Field::if_empty, std::move(text));
}
Field Field::needs(std::string_view node_feature) && {
  return with(*this, &Field::feature, node_feature);
}
Field Field::with_internal(Schema members) && {
  return with(*this, &Field::internal_fields, std::move(members));
}

Field text(std::string_view name) { return make(Shape::kText, name); }
Field whole(std::string_view name) { return make(Shape::kWhole, name); }
Field flag(std::string_view name) { return make(Shape::kFlag, name); }
Field duration(std::string_view name) { return make(Shape::kDuration, name); }
Field texts(std::string_view name) { return make(Shape::kTexts, name); }
Field wholes(std::string_view name) { return make(Shape::kWholes, name); }
Field text_map(std::string_view name) { return make(Shape::kTextMap, name); }
Field texts_map(std::string_view name) { return make(Shape::kTextsMap, name); }
Field free_form(std::string_view name) { return make(Shape::kFreeForm, name); }
Field anything(std::string_view name) { return make(Shape::kAnything, name).or_argument(); }
Field block(std::string_view name, Schema fields) {
  return make(Shape::kBlock, name, std::move(fields));
}
Field blocks(std::string_view name, Schema fields) {
  return make(Shape::kBlockList, name, std::move(fields));
}
Field block_map(std::string_view name, Schema fields) {
  return make(Shape::kBlockMap, name, std::move(fields));
}

Json take(JsonObject& object, std::string_view key) {
  Json value = std::move(object[key]);
  object.erase(key);
  return value;
}

const Field* field_of(const Field* block, std::string_view key) {
  if (block == nullptr) return nullptr;
  for (const Schema* fields : {&block->fields, &block->internal_fields}) {
    if (const auto found = std::ranges::find(*fields, key, &Field::key); found != fields->end())
      return &*found;
  }
  return nullptr;
}

}  // namespace drover::formats
