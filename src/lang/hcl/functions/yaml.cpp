#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "base/json.h"
#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

// An unquoted scalar, typed by YAML 1.1's rules.
Value plain_scalar(const YAML::Node& node) {
  static const RE2 kDecimal(R"([-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?)");
  static const RE2 kDate(R"(\d{4}-\d\d-\d\d)");
  bool flag = false;
  if (YAML::convert<bool>::decode(node, flag)) return flag;
  const Value text = node.Scalar();
  if (RE2::FullMatch(node.Scalar(), kDecimal)) return text.number();
  if (std::int64_t whole = 0; YAML::convert<std::int64_t>::decode(node, whole))
    return Number(whole);
  return RE2::FullMatch(node.Scalar(), kDate) ? Value(node.Scalar() + "T00:00:00Z") : text;
}

// Aliases can make a short text huge, or endless, so size and depth are counted on the way.
Value from_yaml(const YAML::Node& node, std::size_t depth, std::size_t& size) {
  require_size(size += (4 * kElementSize) + node.Scalar().size());
  if (depth > kMaxValueDepth) throw LimitExceeded("the YAML exceeds the nesting limit");
  if (node.IsScalar()) return node.Tag() == "?" ? plain_scalar(node) : Value(node.Scalar());
  if (node.IsSequence()) {
    Value::Items items;
    for (const YAML::Node& item : node) items.push_back(from_yaml(item, depth + 1, size));
    return items;
  }
  if (!node.IsMap()) return {};
  Value::Fields fields;
  for (const auto& entry : node) {
    const std::string key = from_yaml(entry.first, depth + 1, size).string();
    const Value value = from_yaml(entry.second, depth + 1, size);
    if (key == "<<" && value.has_fields()) {
      fields.insert(value.fields().begin(), value.fields().end());
    } else {
      fields[key] = value;
    }
  }
  return fields;
}

Value yaml_decode(Arguments args) {
  require_size(args[0].size() * kElementSize);
  try {
    std::size_t size = 0;
    const std::vector<YAML::Node> documents = YAML::LoadAll(args[0].string());
    if (documents.size() > 1) throw BadValue("the text has more than one YAML document");
    return documents.empty() ? Value() : from_yaml(documents[0], 0, size);
  } catch (const YAML::Exception& error) {
    throw BadValue(error.what());
  }
}

std::string quoted(const std::string& text) { return to_text(Json(text)); }

std::string string_to_yaml(const std::string& text, const std::string& margin) {
  static const RE2 kBlockable(R"([^\s\pC][^\pC]*(\n+[^\pC]+)*\n?)");
  if (!contains(text, "\n") || contains(text, " \n") || !RE2::FullMatch(text, kBlockable)) {
    return quoted(text) + "\n";
  }
  std::string block = text.ends_with('\n') ? "|\n" : "|-\n";
  for (const std::string& line : split(trim(text, "\n"), "\n")) {
    block += (line.empty() ? "" : margin + line) + "\n";
    require_size(block.size());
  }
  return block;
}

bool spans_lines(const Value& value) {
  return (value.has_items() || value.has_fields()) && value.size() > kElementSize;
}

// The first line comes without the margin, since it follows a key or a dash.
std::string to_yaml(const Value& value, const std::string& margin) {
  if (value.kind() == Kind::kString)
    return string_to_yaml(value.string(), margin.empty() ? "  " : margin);
  if (!spans_lines(value)) return encode_json(value) + "\n";
  std::string text;
  for (const auto& [key, item] : value.entries()) {
    if (!text.empty()) text += margin;
    const std::string inner = value.has_fields() && item.has_items() ? margin : margin + "  ";
    if (value.has_items()) {
      text += "- ";
    } else {
      text += quoted(key.string()) + (spans_lines(item) ? ":\n" + inner : ": ");
    }
    text += to_yaml(item, inner);
    require_size(text.size());
  }
  return text;
}

Value yaml_encode(Arguments args) {
  const bool open_ended = args[0].kind() < Kind::kString;
  return to_yaml(args[0], "") + (open_ended ? "...\n" : "");
}

}  // namespace

void add_yaml_functions(Functions& functions) {
  functions.insert(
      {{"yamldecode", {1, 1, yaml_decode, 1000}}, {"yamlencode", {1, 1, yaml_encode, 100}}});
}

}  // namespace drover::hcl
