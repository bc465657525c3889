#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <cmath>

#include "base/base64.h"
#include "base/json.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {
namespace {

using Kind = Value::Kind;

// As in Go, every number is a float.
Value from_json(const Json& json) {
  if (json.is_bool()) return json.get_bool();
  if (json.is_number()) return json.to_number<double>();
  if (json.is_string()) return std::string(json.get_string());
  if (json.is_array()) {
    Value::List items;
    for (const Json& item : json.get_array()) items.push_back(from_json(item));
    return items;
  }
  if (!json.is_object()) return {};
  Value::Map entries;
  for (const auto& member : json.get_object()) entries[member.key()] = from_json(member.value());
  return entries;
}

Value read_json(Arguments args) {
  const Result<Json> json = parse_json(args[0].string().empty() ? "{}" : small(args[0].string()));
  if (!json) throw Mistake(json.error().message);
  return from_json(*json);
}

std::string json_scalar(const Value& value) {
  if (value.kind() == Kind::kNil) return "null";
  if (value.kind() == Kind::kFloat && !std::isfinite(value.number()))
    throw Mistake("JSON cannot hold " + value.text());
  if (value.kind() == Kind::kFloat) return shortest_text(value.number(), 21);
  if (value.kind() != Kind::kString) return value.text();
  return to_text(Json(value.string()));
}

// `margin` begins each line; with none, all is on one.
std::string json_text(const Value& value, const std::string& margin) {
  if (value.kind() < Kind::kList) return json_scalar(value);
  const std::string inner = margin.empty() ? "" : margin + "  ";
  std::string text;
  const auto add = [&](const std::string& label, const Value& item) {
    require_size(
        (text += (text.empty() ? "" : ",") + inner + label + json_text(item, inner)).size());
  };
  if (value.kind() == Kind::kList) {
    for (const Value& item : value.list()) add("", item);
  } else {
    for (const auto& [key, item] : value.map())
      add(json_scalar(key) + (margin.empty() ? ":" : ": "), item);
  }
  if (!text.empty()) text += margin;
  return value.kind() == Kind::kList ? "[" + text + "]" : "{" + text + "}";
}

template <bool IsPretty, bool IsForHtml>
Value write_json(Arguments args) {
  std::string text = json_text(args[0], IsPretty ? "\n" : "");
  if (!IsForHtml) return text;
  return replace_all(replace_all(replace_all(text, "<", "\\u003c"), ">", "\\u003e"), "&",
                     "\\u0026");
}

// One that is not in quotes is typed by YAML 1.1's rules.
Value yaml_scalar(const YAML::Node& node) {
  bool flag = false;
  std::int64_t whole = 0;
  double real = 0;
  if (node.Tag() != "?") return node.Scalar();
  if (YAML::convert<bool>::decode(node, flag)) return flag;
  if (YAML::convert<std::int64_t>::decode(node, whole)) return whole;
  return YAML::convert<double>::decode(node, real) ? Value(real) : Value(node.Scalar());
}

// Aliases can make a short text huge, or endless, so size and depth are counted on the way.
Value from_yaml(const YAML::Node& node, int depth, std::size_t& size) {
  require_size(size += 128 + node.Scalar().size());
  if (depth > kMaxDepth)
    throw Mistake(fmt::format("the YAML exceeds the nesting limit of {}", kMaxDepth));
  if (node.IsScalar()) return yaml_scalar(node);
  Value::List items;
  Value::Map entries;
  for (const auto& entry : node) {
    if (node.IsSequence()) {
      items.push_back(from_yaml(entry, depth + 1, size));
    } else if (Value value = from_yaml(entry.second, depth + 1, size);
               entry.first.Scalar() == "<<") {
      entries.insert(value.map().begin(), value.map().end());
    } else {
      require_size(size += entry.first.Scalar().size());
      entries[entry.first.Scalar()] = std::move(value);
    }
  }
  if (node.IsSequence()) return items;
  return node.IsMap() ? Value(entries) : Value();
}

Value read_yaml(Arguments args) try {
  std::size_t size = 0;
  return from_yaml(
      YAML::Load(std::string(args[0].string().empty() ? "{}" : small(args[0].string()))), 0, size);
} catch (const YAML::Exception& error) {
  throw Mistake(error.what());
}

// The library quotes what its syntax needs, and not what would read back as another type.
void emit_yaml(YAML::Emitter& out, const Value& value) {
  static const RE2 kLooksTyped(
      R"((?i)y|n|yes|no|on|off|true|false|[-+]?(\.(inf|nan)|\.?\d[\w.:+-]*))");
  if (value.kind() >= Kind::kList && !value.is_true()) out << YAML::Flow;
  if (value.kind() == Kind::kList) {
    out << YAML::BeginSeq;
    for (const Value& item : value.list()) emit_yaml(out, item);
    out << YAML::EndSeq;
  } else if (value.kind() == Kind::kMap) {
    out << YAML::BeginMap;
    for (const auto& [key, item] : value.map()) {
      emit_yaml(out << YAML::Key, key);
      emit_yaml(out << YAML::Value, item);
    }
    out << YAML::EndMap;
  } else if (value.kind() == Kind::kNil) {
    out << YAML::Null;
  } else {
    if (value.kind() == Kind::kString && RE2::FullMatch(value.string(), kLooksTyped))
      out << YAML::DoubleQuoted;
    out << value.text();
  }
  require_size(out.size());
}

Value write_yaml(Arguments args) {
  YAML::Emitter out;
  out.SetNullFormat(YAML::LowerNull);
  emit_yaml(out, args[0]);
  return std::string(out.c_str(), out.size());
}

Value from_base64(const std::string& text) {
  std::optional<std::string> bytes = decode_base64(text);
  if (!bytes) throw Mistake("illegal base64 data");
  return *std::move(bytes);
}

Value to_base64_url(Arguments args) { return encode_base64_url(args[0].string()); }

Value from_base64_url(Arguments args) {
  return from_base64(replace_all(replace_all(args[0].string(), "-", "+"), "_", "/"));
}

}  // namespace

Functions encoding_functions() {
  return {
      {"parseJSON", {1, 1, read_json}},
      {"toJSON", {1, 1, write_json<false, true>}},
      {"toJSONPretty", {1, 1, write_json<true, true>}},
      {"toUnescapedJSON", {1, 1, write_json<false, false>}},
      {"toUnescapedJSONPretty", {1, 1, write_json<true, false>}},
      {"parseYAML", {1, 1, read_yaml}},
      {"toYAML", {1, 1, write_yaml}},
      {"base64Encode", {1, 1, [](Arguments a) -> Value { return encode_base64(a[0].string()); }}},
      {"base64Decode", {1, 1, [](Arguments a) { return from_base64(a[0].string()); }}},
      {"base64URLEncode", {1, 1, to_base64_url}},
      {"base64URLDecode", {1, 1, from_base64_url}}};
}

}  // namespace drover::gotemplate
