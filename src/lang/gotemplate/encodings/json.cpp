#include "base/json.h"

#include <re2/re2.h>

#include <cmath>

#include "base/unicode.h"
#include "lang/gotemplate/encodings.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

// A number in `json` is a position in `numbers`.
Value value_of_json(const Json& json, const std::vector<double>& numbers) {
  if (json.is_bool()) return json.get_bool();
  if (json.is_number()) return numbers[json.to_number<std::size_t>()];
  if (json.is_string()) return std::string(json.get_string());
  if (json.is_array()) {
    Value::List items;
    for (const Json& item : json.get_array()) items.push_back(value_of_json(item, numbers));
    return items;
  }
  if (!json.is_object()) return {};
  Value::Map entries;
  for (const auto& member : json.get_object())
    entries[member.key()] = value_of_json(member.value(), numbers);
  return entries;
}

std::string json_string(std::string_view text, bool escapes_html) {
  constexpr std::string_view kSpecial = "\b\f\n\r\t\\\"";
  std::string written = "\"";
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    const char32_t c = next.value;
    const bool is_html = c == '<' || c == '>' || c == '&';
    if (const std::size_t known = kSpecial.find(text[0]); known != std::string::npos) {
      written += {'\\', "bfnrt\\\""[known]};
    } else if (c < ' ' || c == 0x2028 || c == 0x2029 || next.malformed() ||
               (is_html && escapes_html)) {
      written += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      written += text.substr(0, next.size);
    }
    text.remove_prefix(next.size);
  }
  return written + '"';
}

std::string json_number(double number) {
  if (!std::isfinite(number)) throw Mistake("JSON cannot hold " + Value(number).text());
  const double size = std::abs(number);
  if (size >= 1e-6 && size < 1e-4) return fixed_text(number);
  return replace_all(shortest_text(number, 21), "e-0", "e-");
}

// `margin` begins each line; with none, all is on one.
std::string json_of(const Value& value, const std::string& margin, bool escapes_html) {
  if (value.kind() == Kind::kNil || value.traits().is_nil) return "null";
  if (value.kind() == Kind::kFloat) return json_number(value.number());
  if (value.kind() == Kind::kString) return json_string(value.string(), escapes_html);
  if (value.kind() < Kind::kList) return value.text();
  if (value.kind() == Kind::kStruct && value.record().in_json)
    return json_of(*value.record().in_json, margin, escapes_html);
  const std::string inner = margin.empty() ? "" : margin + "  ";
  std::string text;
  const auto add = [&](const std::string& label, const Value& item) {
    require_size(
        (text += (text.empty() ? "" : ",") + inner + label + json_of(item, inner, escapes_html))
            .size());
  };
  if (value.kind() == Kind::kList) {
    for (const Value& item : value.list()) add("", item);
  } else {
    for (const auto& [key, item] : members_in(value))
      add(json_string(key, escapes_html) + (margin.empty() ? ":" : ": "), item);
  }
  if (!text.empty()) text += margin;
  return value.kind() == Kind::kList ? "[" + text + "]" : "{" + text + "}";
}

}  // namespace

Members members_in(const Value& value) {
  if (value.kind() == Kind::kStruct) return value.record().fields;
  Members members(value.map().begin(), value.map().end());
  for (auto& [key, item] : members) {
    if (value.traits().has_integer_keys)
      key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
  }
  return members;
}

std::string to_json(const Value& value, JsonStyle style) {
  return json_of(value, style.is_indented ? "\n" : "", style.escapes_html);
}

// The JSON library can be a bit off in a number of over 15 digits, so numbers are read apart.
Value from_json_text(std::string_view text) {
  static const RE2 kUpToNumber(R"re(((?:[^"\d-]|"(?:[^"\\]|\\.)*")*)([-\d][-+.\deE]*))re",
                               RE2::Latin1);
  if (const Result<Json> json = parse_json(small(text)); !json) throw Mistake(json.error().message);
  std::string indexed;
  std::vector<double> numbers;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string before, number; RE2::Consume(&rest, kUpToNumber, &before, &number);) {
    indexed += before + std::to_string(numbers.size());
    const std::optional<double> value = parse_float(number);
    if (!value) throw Mistake(fmt::format("the number {} is out of range", quote(number)));
    numbers.push_back(*value);
  }
  return value_of_json(parse_json(indexed.append(rest.data(), rest.size())).value_or(Json()),
                       numbers);
}

}  // namespace drover::gotemplate
