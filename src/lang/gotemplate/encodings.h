// Values as JSON, YAML and TOML.
#pragma once

#include <string>

#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

// Each writes what Go's usual library does, to the byte. Each throws a Mistake.
struct JsonStyle {
  bool is_indented = false;
  bool escapes_html = true;
};
std::string to_json(const Value& value, JsonStyle style = {});
std::string to_yaml(const Value& value);
std::string to_toml(const Value& value);
std::string to_spew(const Value& value);

// As in Go, every number becomes a float.
Value from_json_text(std::string_view text);
Value from_yaml_text(std::string_view text);

// The entries of a map, or the fields of a struct.
using Members = std::vector<std::pair<std::string, Value>>;
Members members_in(const Value& value);

}  // namespace drover::gotemplate
