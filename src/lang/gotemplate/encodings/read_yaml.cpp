#include <yaml-cpp/yaml.h>

#include "lang/gotemplate/encodings.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

// One that is not in quotes is typed by YAML 1.1's rules.
Value yaml_scalar(const YAML::Node& node) {
  bool flag = false;
  std::int64_t whole = 0;
  double real = 0;
  if (node.Tag() != "?") return node.Scalar();
  if (YAML::convert<bool>::decode(node, flag)) return flag;
  const bool starts_with_digit = node.Scalar().find_first_of("+-0123456789") == 0;
  const YAML::Node digits(starts_with_digit ? replace_all(node.Scalar(), "_", "") : node.Scalar());
  if (YAML::convert<std::int64_t>::decode(digits, whole)) return whole;
  return YAML::convert<double>::decode(digits, real) ? Value(real) : Value(node.Scalar());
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

}  // namespace

Value from_yaml_text(std::string_view text) try {
  std::size_t size = 0;
  return from_yaml(YAML::Load(std::string(small(text))), 0, size);
} catch (const YAML::Exception& error) {
  throw Mistake(error.what());
}

}  // namespace drover::gotemplate
