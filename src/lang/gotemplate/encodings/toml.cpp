#include <algorithm>
#include <cmath>

#include "lang/gotemplate/encodings.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

bool is_table(const Value& value) {
  return value.kind() == Kind::kMap ||
         (value.kind() == Kind::kStruct && !value.record().fields.empty());
}

bool is_list_of_tables(const Value& value) {
  return value.kind() == Kind::kList && value.is_true() &&
         std::ranges::all_of(value.list(), is_table);
}

std::string toml_string(std::string_view text) {
  constexpr std::string_view kSpecial = "\b\t\n\f\r\"\\";
  std::string written = "\"";
  for (const char byte : text) {
    if (const std::size_t known = kSpecial.find(byte); known != std::string::npos) {
      written += {'\\', "btnfr\"\\"[known]};
    } else {
      written += std::iscntrl(static_cast<unsigned char>(byte)) != 0
                     ? fmt::format("\\u{:04x}", +byte)
                     : std::string(1, byte);
    }
  }
  return written + '"';
}

std::string toml_key(const std::string& key) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::ranges::all_of(key, is_bare) ? key : toml_string(key);
}

// Plain values come before tables, or they would fall into the last of those.
Members toml_members(const Value& table) {
  Members plain;
  Members nested;
  for (auto& [key, item] : members_in(table)) {
    if (item.kind() == Kind::kNil || item.traits().is_nil) continue;
    (is_table(item) || is_list_of_tables(item) ? nested : plain).emplace_back(std::move(key), item);
  }
  std::ranges::move(nested, std::back_inserter(plain));
  return plain;
}

std::string toml_inline(const Value& value) {
  Strings parts;
  if (is_table(value)) {
    for (const auto& [key, item] : toml_members(value))
      parts.push_back(toml_key(key) + " = " + toml_inline(item));
    return "{" + join(parts, ", ") + "}";
  }
  if (value.kind() == Kind::kList) {
    for (const Value& item : value.list()) parts.push_back(toml_inline(item));
    return "[" + join(parts, ", ") + "]";
  }
  if (value.kind() == Kind::kNil) throw Mistake("TOML cannot hold nil");
  if (value.kind() == Kind::kStruct)
    return toml_inline(value.record().in_json.value_or(value.text()));
  if (value.kind() == Kind::kString) return toml_string(value.string());
  if (value.kind() != Kind::kFloat) return value.text();
  const std::string digits = fixed_text(value.number());
  return contains(digits, ".") || !std::isfinite(value.number()) ? digits : digits + ".0";
}

void add_toml_table(const Value& table, const std::string& path, std::size_t depth,
                    std::string& text) {
  const std::string indent(2 * depth, ' ');
  for (const auto& [key, item] : toml_members(table)) {
    const std::string name = path + toml_key(key);
    if (is_table(item)) {
      text += fmt::format("{}{}[{}]\n", depth == 0 ? "\n" : "", indent, name);
      add_toml_table(item, name + ".", depth + 1, text);
    } else if (is_list_of_tables(item)) {
      for (const Value& each : item.list()) {
        require_size((text += fmt::format("\n{}[[{}]]\n", indent, name)).size());
        add_toml_table(each, name + ".", depth + 1, text);
      }
    } else {
      text += fmt::format("{}{} = {}\n", indent, toml_key(key), toml_inline(item));
    }
    require_size(text.size());
  }
}

}  // namespace

std::string to_toml(const Value& value) {
  if (is_list_of_tables(value))
    throw Mistake("at the top of a TOML file, a list cannot hold tables");
  if (!is_table(value)) return toml_inline(value);
  std::string text;
  add_toml_table(value, "", 0, text);
  return std::string(trim(text));
}

}  // namespace drover::gotemplate
