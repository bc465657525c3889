// The functions of Go's own text/template.

#include <algorithm>
#include <cstring>

#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {
namespace {

// Unlike Go, it compares an int with a float: a number from JSON is always a float.
std::partial_ordering order_of(const Value& a, const Value& b) {
  if (a.kind() == Kind::kInt && b.kind() == Kind::kInt) return a.integer() <=> b.integer();
  if (a.is_number() && b.is_number()) return a.number() <=> b.number();
  if (a.is_text() && b.is_text()) return a.string() <=> b.string();
  throw Mistake(
      fmt::format("incompatible types for comparison: {} and {}", a.type_name(), b.type_name()));
}

bool are_equal(const Value& a, const Value& b) {
  if (a.kind() == Kind::kNil || b.kind() == Kind::kNil) return a.kind() == b.kind();
  if (a.kind() == Kind::kBool && b.kind() == Kind::kBool) return a.boolean() == b.boolean();
  if (a.kind() == Kind::kStruct && b.kind() == Kind::kStruct) return are_identical(a, b);
  return std::is_eq(order_of(a, b));
}

Value equals_any(Arguments args) {
  return std::ranges::any_of(args.subspan(1),
                             [&](const Value& each) { return are_equal(args[0], each); });
}

std::int64_t length_of(const Value& value) {
  if (value.is_text()) return std::ssize(value.string());
  return value.kind() == Kind::kMap ? std::ssize(value.map()) : std::ssize(value.list());
}

std::int64_t position(const Value& index, std::int64_t least, std::int64_t most) {
  if (index.integer() < least || index.integer() > most)
    throw Mistake(fmt::format("index out of range: {}", index.integer()));
  return index.integer();
}

Value index(Arguments args) {
  Value value = args[0];
  for (const Value& key : args.subspan(1)) {
    if (value.kind() == Kind::kMap) {
      value = value.at(value.traits().has_integer_keys ? padded_key(key.integer()) : key.string());
    } else if (const std::int64_t at = position(key, 0, length_of(value) - 1); value.is_text()) {
      value = std::int64_t{static_cast<std::uint8_t>(value.string()[at])};
    } else {
      value = Value(value.list()[at]);
    }
  }
  return value;
}

Value slice(Arguments args) {
  const std::int64_t size = length_of(args[0]);
  const std::int64_t from = args.size() > 1 ? position(args[1], 0, size) : 0;
  const std::int64_t to = args.size() > 2 ? position(args[2], from, size) : size;
  if (args[0].is_text()) return args[0].string().substr(from, to - from);
  return Value::List(args[0].list().begin() + from, args[0].list().begin() + to);
}

// No value is a function, so this parses and always fails, as on Nomad.
Value call_value(Arguments args) {
  throw Mistake(fmt::format("non-function of type {}", args[0].type_name()));
}

// Go puts a space between two neighbours unless one is a string; Println always does.
std::string printed(Arguments args, bool always_spaces = false) {
  std::string text;
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (i > 0 &&
        (always_spaces || (args[i].kind() != Kind::kString && args[i - 1].kind() != Kind::kString)))
      text += ' ';
    require_size((text += args[i].text()).size());
  }
  return text;
}

// `escape` gives nothing for a byte that stays.
Value escaped(Arguments args, std::string (*escape)(unsigned char)) {
  std::string text;
  for (const char byte : printed(args)) {
    const std::string code = escape(byte);
    require_size((code.empty() ? text += byte : text += code).size());
  }
  return text;
}

std::string for_html(unsigned char byte) {
  static const std::map<char, std::string> kCodes{{'"', "&#34;"}, {'\'', "&#39;"},
                                                  {'&', "&amp;"}, {'<', "&lt;"},
                                                  {'>', "&gt;"},  {'\0', "\uFFFD"}};
  const std::string* code = lookup(kCodes, static_cast<char>(byte));
  return code == nullptr ? "" : *code;
}

std::string for_js(unsigned char byte) {
  const std::string letter(1, static_cast<char>(byte));
  if (contains(R"(\'")", letter)) return "\\" + letter;
  return byte < ' ' || contains("<>&=", letter) ? fmt::format("\\u{:04X}", byte) : "";
}

Value escape_for_js(Arguments args) {
  return replace_all(replace_all(escaped(args, for_js).string(), "\u2028", "\\u2028"), "\u2029",
                     "\\u2029");
}

}  // namespace

Functions builtin_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {{"not", {1, 1, [](Arguments a) -> Value { return !a[0].is_true(); }}},
          {"eq", {2, kAny, equals_any}},
          {"ne", {2, 2, [](Arguments a) -> Value { return !are_equal(a[0], a[1]); }}},
          {"lt", {2, 2, [](Arguments a) -> Value { return std::is_lt(order_of(a[0], a[1])); }}},
          {"le", {2, 2, [](Arguments a) -> Value { return std::is_lteq(order_of(a[0], a[1])); }}},
          {"gt", {2, 2, [](Arguments a) -> Value { return std::is_gt(order_of(a[0], a[1])); }}},
          {"ge", {2, 2, [](Arguments a) -> Value { return std::is_gteq(order_of(a[0], a[1])); }}},
          {"len", shallow({1, 1, [](Arguments a) -> Value { return length_of(a[0]); }})},
          {"index", shallow({1, kAny, index})},
          {"slice", {1, 4, slice}},
          {"call", {1, kAny, call_value}},
          {"print", {0, kAny, [](Arguments a) -> Value { return printed(a); }}},
          {"println", {0, kAny, [](Arguments a) -> Value { return printed(a, true) + "\n"; }}},
          {"printf",
           {1, kAny, [](Arguments a) -> Value { return go_printf(a[0].string(), a.subspan(1)); }}},
          {"html", {0, kAny, [](Arguments a) { return escaped(a, for_html); }}},
          {"js", {0, kAny, escape_for_js}},
          {"urlquery", {0, kAny, [](Arguments a) -> Value { return query_escape(printed(a)); }}},
          {"and", {1, kAny}},
          {"or", {1, kAny}}};
}

}  // namespace drover::gotemplate
