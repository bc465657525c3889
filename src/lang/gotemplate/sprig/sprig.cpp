#include "lang/gotemplate/sprig/sprig.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>

#include "lang/gotemplate/encodings.h"

namespace drover::gotemplate {

namespace {

// As Go reads a literal: with a sign, a base's prefix and underscores.
std::int64_t go_integer(std::string text) {
  if (const std::size_t last = text.find_last_not_of('0');
      last != std::string::npos && text[last] == '.' && last + 1 < text.size())
    text.resize(last);
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.erase(0, 1);
  if (text.starts_with('_') || text.ends_with('_') || contains(text, "__")) return 0;
  std::erase(text, '_');
  int base = text.starts_with('0') ? 8 : 10;
  for (const auto& [prefix, its_base] : {std::pair("0x", 16), {"0o", 8}, {"0b", 2}}) {
    if (!ascii_lower(text).starts_with(prefix)) continue;
    base = its_base;
    text.erase(0, 2);
    break;
  }
  return parse_integer<std::int64_t>(sign + text, base).value_or(0);
}

std::string kind_of(const Value& value) {
  if (value.kind() == Kind::kNil) return "invalid";
  if (value.kind() == Kind::kList) return "slice";
  if (value.kind() == Kind::kMap) return "map";
  if (value.kind() == Kind::kStruct) return value.type_name().starts_with('*') ? "ptr" : "struct";
  return std::string(value.type_name());
}

Value deep_copy(const Value& value) {
  if (value.kind() == Kind::kList) {
    Value::List items = value.list();
    for (Value& item : items) item = deep_copy(item);
    return Value(std::move(items)).with(value.traits());
  }
  if (value.kind() != Kind::kMap) return value;
  Value::Map entries = value.map();
  for (auto& [key, item] : entries) item = deep_copy(item);
  return Value(std::move(entries)).with(value.traits());
}

Value first_filled(Arguments args) {
  const auto found = std::ranges::find_if(args, &Value::is_true);
  return found == args.end() ? Value() : *found;
}

Value from_json_or_nil(Arguments args) {
  const std::string_view text = small(args[0].string());
  try {
    return from_json_text(text);
  } catch (const Mistake&) {
    return {};
  }
}

Value is_of_type_or_pointer(Arguments args) {
  return args[1].type_name() == args[0].string() || args[1].type_name() == "*" + args[0].string();
}

}  // namespace

std::int64_t loose_integer(const Value& value) {
  if (value.kind() == Kind::kInt) return value.integer();
  if (value.kind() == Kind::kBool) return value.boolean() ? 1 : 0;
  if (value.kind() == Kind::kFloat)
    return std::abs(value.number()) < 0x1p63 ? static_cast<std::int64_t>(value.number())
                                             : std::numeric_limits<std::int64_t>::min();
  return value.kind() == Kind::kString ? go_integer(value.string()) : 0;
}

double loose_float(const Value& value) {
  if (value.is_number()) return value.number();
  if (value.kind() != Kind::kString) return static_cast<double>(loose_integer(value));
  return parse_float(value.string()).value_or(0);
}

Strings loose_strings(const Value& value) {
  Strings texts;
  for (const Value& item :
       value.kind() == Kind::kList ? Arguments(value.list()) : Arguments(&value, 1)) {
    if (item.kind() != Kind::kNil) texts.push_back(item.text());
  }
  return texts;
}

std::uint64_t random_below(std::uint64_t bound) {
  thread_local std::mt19937_64 generator(std::random_device{}());
  return std::uniform_int_distribution<std::uint64_t>(0, bound - 1)(generator);
}

Functions sprig_value_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {
      {"default",
       {1, kAny, [](Arguments a) { return a.size() > 1 && a[1].is_true() ? a[1] : a[0]; }}},
      {"empty", shallow({1, 1, [](Arguments a) -> Value { return !a[0].is_true(); }})},
      {"coalesce", {0, kAny, first_filled}},
      {"all",
       {0, kAny, [](Arguments a) -> Value { return std::ranges::all_of(a, &Value::is_true); }}},
      {"any",
       {0, kAny, [](Arguments a) -> Value { return std::ranges::any_of(a, &Value::is_true); }}},
      {"ternary", {3, 3, [](Arguments a) { return a[2].boolean() ? a[0] : a[1]; }}},
      {"fail",
       {1, 1, [](Arguments a) -> Value { throw Mistake(abbreviate(a[0].string(), 1024)); }}},
      {"fromJson", {1, 1, from_json_or_nil}},
      {"mustFromJson", {1, 1, [](Arguments a) { return from_json_text(a[0].string()); }}},
      {"toJson", {1, 1, [](Arguments a) -> Value { return to_json(a[0]); }}},
      {"toPrettyJson",
       {1, 1, [](Arguments a) -> Value { return to_json(a[0], {.is_indented = true}); }}},
      {"toRawJson",
       {1, 1, [](Arguments a) -> Value { return to_json(a[0], {.escapes_html = false}); }}},
      {"deepCopy", {1, 1, [](Arguments a) { return deep_copy(a[0]); }}},
      {"deepEqual", {2, 2, [](Arguments a) -> Value { return are_identical(a[0], a[1]); }}},
      {"typeOf",
       shallow({1, 1, [](Arguments a) -> Value { return std::string(a[0].type_name()); }})},
      {"typeIs", {2, 2, [](Arguments a) -> Value { return a[1].type_name() == a[0].string(); }}},
      {"typeIsLike", {2, 2, is_of_type_or_pointer}},
      {"kindOf", shallow({1, 1, [](Arguments a) -> Value { return kind_of(a[0]); }})},
      {"kindIs", {2, 2, [](Arguments a) -> Value { return kind_of(a[1]) == a[0].string(); }}}};
}

Functions sprig_functions() {
  Functions plain;
  for (const auto part :
       {sprig_text_functions, sprig_word_functions, sprig_pattern_functions, sprig_path_functions,
        sprig_number_functions, sprig_list_functions, sprig_map_functions, sprig_value_functions,
        sprig_time_functions, sprig_version_functions, sprig_crypto_functions})
    plain.merge(part());
  // In Go these return the errors that their twins panic with. A template cannot tell the two
  // apart.
  for (const std::string& name :
       split("compact toJson toPrettyJson toRawJson deepCopy merge mergeOverwrite append push "
             "prepend "
             "first rest last initial reverse uniq without has slice chunk regexFindAll regexFind "
             "regexReplaceAll regexReplaceAllLiteral regexSplit",
             " "))
    plain.emplace("must" + in_title_case(name), plain.at(name));
  Functions all;
  for (const auto& [name, function] : plain) all.emplace("sprig_" + name, function);
  return all;
}

}  // namespace drover::gotemplate
