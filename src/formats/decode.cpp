#include "formats/decode.h"

#include <algorithm>

#include "base/check.h"
#include "lang/hcl/json.h"
#include "model/problem.h"

namespace drover::formats {
namespace {

using hcl::Diagnostic;
using hcl::Value;

Json read_duration(const Value& value) {
  if (value.kind() == hcl::Kind::kNumber) return value.integer();
  if (const auto duration = parse_duration(value.string())) return duration->count();
  throw hcl::BadValue(quote(value.string()) + R"( is not a duration such as "30s" or "1h30m")");
}

Json read_value(const Value& value, Shape shape) {
  const auto list_of = [&](Shape element) {
    JsonArray list;
    for (const Value& item : value.items()) list.push_back(read_value(item, element));
    return list;
  };
  switch (shape) {
    case Shape::kText: return boost::json::string(value.string());
    case Shape::kWhole: return value.integer();
    case Shape::kFlag: return value.boolean();
    case Shape::kDuration: return read_duration(value);
    case Shape::kTexts: return list_of(Shape::kText);
    case Shape::kWholes: return list_of(Shape::kWhole);
    case Shape::kTextMap: {
      JsonObject map;
      for (const auto& [key, item] : value.fields()) map[key] = item.string();
      return map;
    }
    case Shape::kAnything: return hcl::to_json(value);
    case Shape::kTextsMap:
    case Shape::kFreeForm:
    case Shape::kBlock:
    case Shape::kBlockList:
    case Shape::kBlockMap: break;
  }
  UNREACHABLE();
}

Json read_argument(const hcl::Attribute& attribute, Shape shape, const hcl::Scope& scope) {
  const Value value = hcl::evaluate(attribute.expression, scope);
  if (value.is_null()) return nullptr;
  return hcl::blame(attribute.expression.range, "Unsuitable value for " + quote(attribute.name),
                    [&] { return read_value(value, shape); });
}

const Field* find_field(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find_if(
      schema, [&](const Field& field) { return field.name == name && !field.is_json_only; });
  return found == schema.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_unknown(const hcl::Body& stranger, const Schema& schema) {
  Strings arguments;
  Strings blocks;
  for (const Field& field : schema) {
    if (!field.is_json_only) (field.is_block() ? blocks : arguments).push_back(field.name);
  }
  stranger.allow_only(arguments, blocks);
  UNREACHABLE();
}

void check_labels(const hcl::Instance& block, const Field& field) {
  const bool labelled = !field.label_key.empty();
  if (block.labels.size() == (labelled ? 1 : 0) || field.shape == Shape::kAnything) return;
  throw Diagnostic(block.range, fmt::format("A {} block takes {}.", block.type,
                                            labelled ? "one label, its name" : "no label"));
}

JsonArray& list_at(JsonObject& parent, std::string_view key) {
  Json& slot = parent[key];
  return slot.is_array() ? slot.get_array() : slot.emplace_array();
}

// A block that is written twice adds to the first: only plain values replace what is there.
void lay_over(Json& old, const Json& next) {
  if (old.is_object() && next.is_object()) {
    for (const auto& member : next.get_object())
      lay_over(old.get_object()[member.key()], member.value());
  } else if (old.is_array() && !items_of(next).empty() && items_of(next)[0].is_object()) {
    for (const Json& item : items_of(next)) old.get_array().push_back(item);
  } else if (!next.is_null()) {
    old = next;
  }
}

void collect_blocks(const hcl::Expression& expression, int labels, const hcl::Block& header,
                    std::vector<hcl::Block>& blocks) {
  const std::vector<hcl::Expression>& parts = expression.operands;
  if (expression.form == hcl::Form::kTuple) {
    for (const hcl::Expression& item : parts) collect_blocks(item, labels, header, blocks);
    return;
  }
  if (expression.form != hcl::Form::kObject) {
    throw Diagnostic(expression.range, fmt::format("Expected a block: {} {{ ... }}.", header.type));
  }
  hcl::Block block = header;
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    if (parts[i].value.kind() != hcl::Kind::kString)
      throw Diagnostic(parts[i].range, "Expected a name.");
    if (labels == 0) {
      block.body.attributes.push_back({parts[i].value.string(), parts[i].range, parts[i + 1]});
    } else {
      block.labels = {parts[i].value.string()};
      collect_blocks(parts[i + 1], labels - 1, block, blocks);
    }
  }
  if (labels == 0) blocks.push_back(std::move(block));
}

}  // namespace

std::vector<hcl::Block> as_blocks(const hcl::Attribute& attribute, int labels) {
  std::vector<hcl::Block> blocks;
  collect_blocks(attribute.expression, labels, {attribute.name, {}, attribute.range, {}}, blocks);
  return blocks;
}

JsonObject Decoder::body(const hcl::Body& body, const Schema& schema, const hcl::Scope& scope) {
  JsonObject result;
  for (const hcl::Attribute& attribute : body.attributes) {
    const Field* field = find_field(schema, attribute.name);
    if (field != nullptr && (!field->is_block() || field->is_argument_too)) {
      note(attribute.name, attribute.range);
      Json value = read_argument(attribute, field->shape, scope);
      if (!value.is_null()) result[field->key] = std::move(value);
    } else if (field != nullptr && objects_as_blocks_) {
      for (const hcl::Block& each : as_blocks(attribute, field->label_key.empty() ? 0 : 1)) {
        add_block({each.type, each.labels, each.range, each.body, scope}, *field, result);
      }
    } else {
      refuse_unknown({{{attribute.name, attribute.range, {}}}, {}}, schema);
    }
  }
  hcl::for_each_block(body, scope, [&](const hcl::Instance& instance) {
    const Field* field = find_field(schema, instance.type);
    if (field == nullptr || !field->is_block()) {
      refuse_unknown({{}, {{instance.type, {}, instance.range, {}}}}, schema);
    }
    add_block(instance, *field, result);
  });
  return result;
}

JsonObject Decoder::block(const hcl::Instance& block, const Field& field) {
  check_labels(block, field);
  places_.emplace(path_, block.range);
  if (field.shape == Shape::kFreeForm || field.shape == Shape::kAnything)
    return free_form(block.body, block.scope);
  if (field.shape < Shape::kFreeForm) return map(block.body, field.shape, block.scope);
  JsonObject result = body(block.body, field.fields, block.scope);
  for (const Field& child : field.fields) {
    if (!child.is_required || result.contains(child.key)) continue;
    throw Diagnostic(block.range, fmt::format("The argument {} is required.", quote(child.name)));
  }
  if (!field.label_key.empty()) result[field.label_key] = block.labels[0];
  if (field.rewrite != nullptr) field.rewrite(result);
  return result;
}

void Decoder::add_block(const hcl::Instance& block, const Field& field, JsonObject& parent) {
  const bool repeats = field.shape == Shape::kBlockList;
  if (!block.labels.empty() && !field.label_key.empty()) {
    path_.push_back(model::labelled_step(field.name, block.labels[0]));
  } else {
    path_.push_back(repeats ? model::numbered_step(field.name, list_at(parent, field.key).size())
                            : field.name);
  }
  JsonObject value = this->block(block, field);
  path_.pop_back();
  if (repeats) {
    list_at(parent, field.key).push_back(std::move(value));
    return;
  }
  const bool is_keyed = field.shape == Shape::kBlockMap;
  Json& entry = parent[field.key];
  if (is_keyed && entry.is_null()) entry.emplace_object();
  Json& slot = is_keyed ? entry.get_object()[block.labels[0]] : entry;
  if (objects_as_blocks_ && slot.is_object()) {
    lay_over(slot, Json(std::move(value)));
  } else if (slot.is_null() || is_keyed) {
    slot = std::move(value);
  } else {
    throw Diagnostic(block.range,
                     fmt::format("Duplicate {} block: only one is allowed.", field.name));
  }
}

JsonObject Decoder::map(const hcl::Body& body, Shape shape, const hcl::Scope& scope) {
  if (!body.blocks.empty()) throw Diagnostic(body.blocks[0].range, "Blocks are not allowed here.");
  JsonObject result;
  for (const hcl::Attribute& attribute : body.attributes) {
    note(attribute.name, attribute.range);
    Json value =
        read_argument(attribute, shape == Shape::kTextMap ? Shape::kText : Shape::kTexts, scope);
    if (value.is_null())
      throw Diagnostic(attribute.expression.range, "The value must not be null.");
    result[attribute.name] = std::move(value);
  }
  return result;
}

// Nomad's JSON shows each block, and each object written in place, as a list of objects.
JsonObject Decoder::free_form(const hcl::Body& body, const hcl::Scope& scope) {
  JsonObject result;
  for (const hcl::Attribute& attribute : body.attributes) {
    note(attribute.name, attribute.range);
    const Json value = hcl::to_json(hcl::evaluate(attribute.expression, scope));
    const bool in_place = attribute.expression.form == hcl::Form::kObject;
    result[attribute.name] = in_place ? Json(JsonArray(1, value)) : value;
  }
  for (const hcl::Block& block : body.blocks) result.erase(block.type);
  for (const hcl::Block& block : body.blocks) {
    if (block.labels.size() > 8) throw Diagnostic(block.range, "A block has a limit of 8 labels.");
    note(block.type, block.range);
    path_.push_back(block.type);
    Json value = free_form(block.body, scope);
    path_.pop_back();
    for (const std::string& label : Strings(block.labels.rbegin(), block.labels.rend())) {
      value = JsonObject{{label, JsonArray(1, value)}};
    }
    list_at(result, block.type).push_back(std::move(value));
  }
  return result;
}

void Decoder::note(const std::string& step, const hcl::Range& range) {
  Strings path = path_;
  path.push_back(step);
  places_.emplace(std::move(path), range);
}

}  // namespace drover::formats
