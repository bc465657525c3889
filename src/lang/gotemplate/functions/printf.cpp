// Go's fmt.Sprintf. As there, a verb that does not suit its value is shown in the output.

#include <re2/re2.h>

#include <cmath>

#include "base/digest.h"
#include "base/unicode.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {
namespace {

struct Verb {
  std::string flags;
  std::size_t width = 0;
  std::optional<int> precision;
  std::string letter;

  [[nodiscard]] bool has(const char* flag) const { return contains(flags, flag); }
};

std::string as_quoted(const Verb& verb, const std::string& text) {
  if (verb.has("#") && verb.letter == "q" && go_quoted(text).size() == text.size() + 2 &&
      !contains(text, "`"))
    return "`" + text + "`";
  if (!verb.has("+")) return go_quoted(text);
  std::string ascii;
  for (const std::uint32_t letter : decode_utf8(go_quoted(text))) {
    const bool is_short = letter < 0x10000;
    ascii += letter < 0x80
                 ? std::string(1, static_cast<char>(letter))
                 : fmt::format("\\{}{:0{}x}", is_short ? 'u' : 'U', letter, is_short ? 4 : 8);
  }
  return ascii;
}

// Each of these gives nothing if the verb does not suit.

std::optional<std::string> of_string(const Verb& verb, std::string text) {
  if (verb.precision) text = encode_utf8(decode_utf8(text).substr(0, *verb.precision));
  if (verb.letter == "q" || (verb.letter == "v" && verb.has("#"))) return as_quoted(verb, text);
  if (contains("sv", verb.letter)) return text;
  if (!contains("xX", verb.letter)) return std::nullopt;
  std::string digits;
  for (const char byte : text)
    digits += fmt::format("{}{:02x}", verb.has(" ") && !digits.empty() ? " " : "",
                          static_cast<unsigned char>(byte));
  return verb.letter == "X" ? ascii_upper(digits) : digits;
}

std::optional<std::string> of_integer(const Verb& verb, std::int64_t number) {
  std::string letter = encode_utf8(std::u32string(
      1, number < 0 || number > 0x10ffff ? kReplacementCharacter : static_cast<char32_t>(number)));
  if (verb.letter == "c") return letter;
  if (verb.letter == "U") return fmt::format("U+{:04X}", number);
  if (verb.letter == "q") {
    const std::string inner = go_quoted(letter);
    return number == '\''
               ? R"('\'')"
               : "'" + (number == '"' ? letter : inner.substr(1, inner.size() - 2)) + "'";
  }
  if (!contains("vdboxX", verb.letter)) return std::nullopt;
  const auto size = static_cast<std::uint64_t>(number);
  const std::string form = "{:0{}" + (verb.letter == "v" ? "d" : verb.letter) + "}";
  std::string prefix = number < 0 ? "-" : "";
  if (verb.has("#") && contains("boxX", verb.letter))
    prefix += verb.letter == "o" ? "0" : "0" + verb.letter;
  return prefix +
         fmt::format(fmt::runtime(form), number < 0 ? -size : size, verb.precision.value_or(0));
}

std::optional<std::string> of_float(const Verb& verb, double number) {
  if (!contains("veEfFgG", verb.letter)) return std::nullopt;
  if (!std::isfinite(number) || (contains("vg", verb.letter) && !verb.precision))
    return shortest_text(number, 6);
  return fmt::format(fmt::runtime("{:.{}" + (verb.letter == "v" ? "g" : verb.letter) + "}"), number,
                     verb.precision.value_or(6));
}

std::string padded(const Verb& verb, std::string text, bool is_number) {
  if (is_number && !text.starts_with('-') && (verb.has("+") || verb.has(" ")) && verb.letter != "v")
    text.insert(0, verb.has("+") ? "+" : " ");
  const std::size_t lack = verb.width - std::min(verb.width, decode_utf8(text).size());
  if (verb.has("-")) return text.append(lack, ' ');
  const bool has_sign = is_number && text.find_first_of("+- ") == 0;
  return verb.has("0") ? text.insert(has_sign ? 1 : 0, lack, '0') : text.insert(0, lack, ' ');
}

std::string formatted(const Verb& verb, const Value& value) {
  std::optional<std::string> text;
  Strings parts;
  std::size_t size = 0;
  const auto add = [&](std::string part) {
    require_size(size += part.size());
    parts.push_back(std::move(part));
  };
  if (verb.letter == "T") return padded(verb, std::string(value.type_name()), false);
  switch (value.kind()) {
    case Value::Kind::kNil:
      if (verb.letter != "v") return fmt::format("%!{}(<nil>)", verb.letter);
      [[fallthrough]];
    case Value::Kind::kBool:
      if (contains("tv", verb.letter)) text = value.text();
      break;
    case Value::Kind::kInt: text = of_integer(verb, value.integer()); break;
    case Value::Kind::kFloat: text = of_float(verb, value.number()); break;
    case Value::Kind::kString: text = of_string(verb, value.string()); break;
    case Value::Kind::kList:
      for (const Value& item : value.list()) add(formatted(verb, item));
      return "[" + join(parts, " ") + "]";
    case Value::Kind::kMap:
      for (const auto& [key, item] : value.map())
        add(formatted(verb, key) + ":" + formatted(verb, item));
      return "map[" + join(parts, " ") + "]";
    case Value::Kind::kStruct:
      if (value.record().text)
        return formatted(verb, verb.letter == "d" ? value.record().in_json.value_or(value.text())
                                                  : value.text());
      for (const auto& [name, field] : value.record().fields)
        add((verb.has("+") ? name + ":" : "") + formatted(verb, field));
      return "{" + join(parts, " ") + "}";
  }
  if (!text) return fmt::format("%!{}({}={})", verb.letter, value.type_name(), value.text());
  return padded(verb, *std::move(text), value.is_number() && !contains("cUq", verb.letter));
}

}  // namespace

std::string go_printf(std::string_view format, Arguments arguments, bool is_spew) {
  static const RE2 kVerb(
      R"((?s)%([-+# 0]*)(\*|\d{0,6})(?:(\.)(\*|\d{0,3}))?(?:\[(\d{1,3})\])?(.?))");
  std::string result;
  std::size_t next = 0;
  bool is_reordered = false;
  const auto amount = [&](const std::string& written) -> std::int64_t {
    if (written != "*" || next >= arguments.size()) return parse_integer<int>(written).value_or(0);
    return std::clamp<std::int64_t>(arguments[next++].integer(), 0, kMaxOutput);
  };
  for (std::size_t mark = 0; (mark = format.find('%')) != std::string::npos;) {
    result += format.substr(0, mark);
    re2::StringPiece rest(format.data() + mark, format.size() - mark);
    Verb verb;
    std::string width;
    std::string point;
    std::string precision;
    std::string chosen;
    RE2::Consume(&rest, kVerb, &verb.flags, &width, &point, &precision, &chosen, &verb.letter);
    format = {rest.data(), rest.size()};
    verb.width = amount(width);
    if (!point.empty()) verb.precision = std::min<std::int64_t>(amount(precision), 1000);
    if (!chosen.empty()) next = amount(chosen) - 1;
    is_reordered = is_reordered || !chosen.empty();
    if (verb.letter.empty() || verb.letter == "%") {
      result += verb.letter.empty() ? "%!(NOVERB)" : "%";
    } else if (is_spew && verb.has("#") && verb.letter == "v" && next < arguments.size()) {
      const Value& value = arguments[next++];
      result += fmt::format("({}){}", value.type_name(), value.text());
    } else {
      result += next < arguments.size() ? formatted(verb, arguments[next++])
                                        : "%!" + verb.letter + "(MISSING)";
    }
    require_size(result.size());
  }
  result += format;
  if (is_reordered || next >= arguments.size()) return result;
  Strings extras;
  for (const Value& extra : arguments.subspan(next))
    extras.push_back(fmt::format("{}={}", extra.type_name(), extra.text()));
  return result + "%!(EXTRA " + join(extras, ", ") + ")";
}

std::string go_quoted(std::string_view text) {
  constexpr std::string_view kSpecial = "\a\b\f\n\r\t\v\\\"";
  std::string result = "\"";
  for (const char byte : text) {
    if (const std::size_t known = kSpecial.find(byte); known != std::string::npos) {
      result += {'\\', "abfnrtv\\\""[known]};
    } else {
      result += std::iscntrl(static_cast<unsigned char>(byte)) != 0
                    ? fmt::format("\\x{:02x}", +byte)
                    : std::string(1, byte);
    }
  }
  return result + '"';
}

}  // namespace drover::gotemplate
