#include "formats/older_forms.h"

#include <algorithm>

#include "formats/decode.h"

namespace drover::formats {

namespace {

const Field* field_in_any_case(const Schema& schema, std::string& name) {
  const auto found = std::ranges::find(schema, ascii_lower(name), &Field::name);
  if (found == schema.end()) return nullptr;
  name = found->name;
  return &*found;
}

void respell(hcl::Value& value, Shape shape) {
  if (value.kind() != hcl::Kind::kString && value.kind() != hcl::Kind::kNumber) return;
  const std::string text = ascii_lower(value.string());
  if (shape == Shape::kFlag && (text == "1" || text == "true")) value = true;
  if (shape == Shape::kFlag && (text == "0" || text == "false")) value = false;
  if (shape != Shape::kWhole || !text.starts_with('0')) return;
  const auto number = text.starts_with("0x") ? parse_integer<std::int64_t>(text.substr(2), 16)
                                             : parse_integer<std::int64_t>(text, 8);
  if (number) value = std::to_string(*number);
}

// Templates of configuration write these for what they leave at its default.
bool is_unset(const hcl::Value& value, const Field& field) {
  if (value.kind() != hcl::Kind::kString && value.kind() != hcl::Kind::kNumber) return false;
  const std::string text = value.string();
  return (text.empty() && field.shape <= Shape::kDuration) ||
         (field.is_zero_unset && parse_duration(text) == 0s);
}

// `a "b" "c" {}` becomes `a "b" { c {} }`, if an `a` takes one label.
void nest_extra_labels(hcl::Block& block, const Field& field) {
  const std::size_t wanted = field.label_key.empty() ? 0 : 1;
  if (block.labels.size() <= wanted || field.fields.empty()) return;
  hcl::Block inner{block.labels[wanted],
                   {block.labels.begin() + wanted + 1, block.labels.end()},
                   block.range,
                   std::move(block.body)};
  block.labels.resize(wanted);
  block.body = {{}, {std::move(inner)}};
}

// `a { b {} }` becomes `a "b" {}`, if an `a` takes a label.
std::vector<hcl::Block> with_labels(hcl::Block block, const Field* field) {
  if (field == nullptr || field->label_key.empty() || !block.labels.empty() ||
      !block.body.attributes.empty())
    return {std::move(block)};
  for (hcl::Block& inner : block.body.blocks)
    inner.labels.insert(inner.labels.begin(), std::exchange(inner.type, block.type));
  return std::move(block.body.blocks);
}

}  // namespace

void normalize_older_forms(hcl::Body& body, const Schema& schema) {
  std::vector<hcl::Block> blocks;
  for (hcl::Attribute& attribute : std::exchange(body.attributes, {})) {
    const Field* field = field_in_any_case(schema, attribute.name);
    const bool is_literal = field != nullptr && attribute.expression.form == hcl::Form::kLiteral;
    if (is_literal) respell(attribute.expression.value, field->shape);
    if (field != nullptr && !field->fields.empty() && !is_literal) {
      std::ranges::move(as_blocks(attribute, field->label_key.empty() ? 0 : 1),
                        std::back_inserter(blocks));
    } else if (!is_literal || !is_unset(attribute.expression.value, *field)) {
      body.attributes.push_back(std::move(attribute));
    }
  }
  for (hcl::Block& block : body.blocks) {
    const Field* field = field_in_any_case(schema, block.type);
    std::ranges::move(with_labels(std::move(block), field), std::back_inserter(blocks));
  }
  for (hcl::Block& block : blocks) {
    const Field* field = field_in_any_case(schema, block.type);
    if (field == nullptr) continue;
    nest_extra_labels(block, *field);
    if (!field->fields.empty()) normalize_older_forms(block.body, field->fields);
  }
  body.blocks = std::move(blocks);
}

}  // namespace drover::formats
