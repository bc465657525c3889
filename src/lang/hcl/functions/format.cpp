// format() and formatlist(), with Go's verbs.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/unicode.h"
#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

struct Verb {
  std::string flags;
  std::string width;
  std::string precision;  // With its dot.
  std::string letter;

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string::npos; }
  [[nodiscard]] std::size_t digits(std::size_t otherwise) const {
    return precision.empty() ? otherwise
                             : parse_integer<std::size_t>(precision.substr(1)).value_or(0);
  }
};

std::string padded(const Verb& verb, const std::string& sign, const std::string& text) {
  const std::size_t width = parse_integer<std::size_t>(verb.width).value_or(0);
  const std::size_t used = width == 0 ? 0 : sign.size() + decode_utf8(text).size();
  const std::size_t missing = width - std::min(width, used);
  if (verb.has('-')) return sign + text + std::string(missing, ' ');
  if (verb.has('0')) return sign + std::string(missing, '0') + text;
  return std::string(missing, ' ') + sign + text;
}

std::string magnitude(const Verb& verb, const Number& number) {
  const char letter = ascii_lower(verb.letter)[0];
  const double real = number.to_double();
  if (letter == 'f' || letter == 'e')
    return number.rounded_text(letter, static_cast<int>(verb.digits(6)));
  if (letter == 'g' || letter == 'v') {
    if (!verb.precision.empty()) return fmt::format("{:.{}g}", real, verb.digits(0));
    if (real == 0 || (real >= 1e-4 && real < 1e6)) return number.text();
    const std::string digits = replace_all(number.text(), ".", "");
    const std::size_t significant = std::min<std::size_t>(trim(digits, "0").size(), 16);
    return fmt::format("{:.{}e}", real, significant - 1);
  }
  if (number != number.floor()) throw BadValue("%" + verb.letter + " needs a whole number");
  if (letter == 'd')
    return fmt::format("{:0>{}}", number.text(), std::max<std::size_t>(verb.digits(1), 1));
  const std::string spec = fmt::format("{{:{}{}}}", verb.has('#') ? "#" : "", letter);
  return fmt::format(fmt::runtime(spec), Value(number).integer());
}

std::string format_number(const Verb& verb, const Number& number) {
  std::string sign = verb.has(' ') ? " " : "";
  if (verb.has('+')) sign = "+";
  if (number < 0) sign = "-";
  const std::string text = magnitude(verb, std::max(number, -number));
  return padded(verb, sign, contains("XEG", verb.letter) ? ascii_upper(text) : text);
}

std::string format_one(const Verb& verb, const Value& value) {
  const bool plain = verb.letter == "v" && !verb.has('#');
  if (contains("bdoxXeEfgG", verb.letter) || (plain && value.kind() == Kind::kNumber)) {
    return format_number(verb, value.number());
  }
  if (verb.letter == "t") return padded(verb, "", Value(value.boolean()).string());
  if (verb.letter == "s" || verb.letter == "q" || (plain && value.kind() == Kind::kString)) {
    std::string text = value.string();
    if (!verb.precision.empty()) text = encode_utf8(decode_utf8(text).substr(0, verb.digits(0)));
    return padded(verb, "", verb.letter == "q" ? encode_json(text) : text);
  }
  if (verb.letter == "v") return padded(verb, "", encode_json(value));
  throw BadValue("unsupported verb %" + verb.letter);
}

Value format(Arguments args) {
  static const RE2 kVerb(R"(([^%]*)%([-+ #0]*)(\d{0,4})(\.\d{0,3})?(?:\[(\d+)\])?([a-zA-Z%]))");
  const std::string pattern = args[0].string();
  re2::StringPiece rest(pattern);
  std::string result;
  std::size_t next = 1;
  std::size_t highest = 0;
  Verb verb;
  for (std::string text, index; RE2::Consume(&rest, kVerb, &text, &verb.flags, &verb.width,
                                             &verb.precision, &index, &verb.letter);) {
    result += text;
    if (verb.letter == "%") {
      result += '%';
      continue;
    }
    if (!index.empty()) next = parse_integer<std::size_t>(index).value_or(0);
    if (next == 0 || next >= args.size()) throw BadValue("not enough arguments for the verbs");
    highest = std::max(highest, next);
    result += format_one(verb, args[next++]);
    require_size(result.size());
  }
  if (rest.contains("%")) throw BadValue("a verb is malformed");
  if (highest + 1 < args.size()) throw BadValue("too many arguments for the verbs");
  return result + rest.as_string();
}

Value format_list(Arguments args) {
  const auto list = std::ranges::find_if(args, &Value::has_items);
  const std::size_t rows = list == args.end() ? 1 : list->items().size();
  Value::Items results;
  std::size_t size = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    Value::Items arguments(args.begin(), args.end());
    for (Value& argument : arguments) {
      if (argument.has_items() && argument.items().size() != rows) {
        throw BadValue("the lists must have the same length");
      }
      if (argument.has_items()) argument = Value(argument.items()[row]);
      size += argument.size();
    }
    results.push_back(format(arguments));
    require_size(size += results.back().size());
  }
  return {std::move(results), Kind::kList};
}

}  // namespace

void add_format_functions(Functions& functions) {
  functions.insert({{"format", {1, Function::kAnyNumber, format, 10}},
                    {"formatlist", {1, Function::kAnyNumber, format_list, 10}}});
}

}  // namespace drover::hcl
