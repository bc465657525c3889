// YAML as Go's yaml.v2 writes it. No C++ library has its indents, quotes and folds, and a file that
// differs by a byte restarts its task.
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/base64.h"
#include "base/unicode.h"
#include "lang/gotemplate/encodings.h"
#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

constexpr std::size_t kFoldAfterColumn = 80;

bool is_printable_in_yaml(char32_t c) {
  return c == '\n' || (c >= ' ' && c < 0x7f) || (c >= 0xa0 && c < 0xfffe && c != 0xfeff);
}

// Whether the text, without quotes, would read back as another type.
bool looks_typed(const std::string& text) {
  static const RE2 kTyped(
      "|~|y|Y|n|N|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF|true|True|TRUE|false|False|FALSE|"
      R"(null|Null|NULL|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)|)"
      R"([-+]?(0[xX][\da-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+)|)"
      R"([-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|)"
      R"(\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(\.\d+)?)?)");
  return RE2::FullMatch(text, kTyped);
}

bool needs_yaml_quotes(const std::string& text) {
  static const RE2 kSyntax(R"(^([ #,\[\]{}&*!|>'"%@`]|[-?]( |$)|---|\.\.\.)|:( |$)| #| $)");
  return RE2::PartialMatch(text, kSyntax);
}

std::string yaml_escape(char32_t c) {
  constexpr std::u32string_view kNamed(U"\0\a\b\t\n\v\f\r\x1b\"\\\x85", 12);
  if (const std::size_t known = kNamed.find(c); known != std::string::npos)
    return {'\\', "0abtnvfre\"\\N"[known]};
  if (is_printable_in_yaml(c)) return encode_utf8({&c, 1});
  const auto code = static_cast<unsigned>(c);
  if (c <= 0xff) return fmt::format("\\x{:02X}", code);
  return c <= 0xffff ? fmt::format("\\u{:04X}", code) : fmt::format("\\U{:08X}", code);
}

// Go's YAML sorts runs of digits as numbers, and letters after all else.
bool is_before_in_yaml(std::string_view a, std::string_view b) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  std::size_t at = std::ranges::mismatch(a, b).in1 - a.begin();
  if (at == a.size() || at == b.size()) return a.size() < b.size();
  const auto is_letter = [&](std::string_view text) {
    return std::isalpha(text[at]) != 0 || (text[at] & 0x80) != 0;
  };
  if (is_letter(a) || is_letter(b)) return is_letter(a) == is_letter(b) ? a < b : is_letter(b);
  while (at > 0 && is_digit(a[at - 1])) --at;
  const auto number = [&](std::string_view text) {
    const std::string_view digits(text.begin() + at,
                                  std::find_if_not(text.begin() + at, text.end(), is_digit));
    return std::pair(parse_integer<std::uint64_t>(digits).value_or(0), digits.size());
  };
  return std::pair(number(a), a) < std::pair(number(b), b);
}

Members sorted_for_yaml(const Members& members) {
  const std::multimap<std::string, Value, decltype(&is_before_in_yaml)> sorted(
      members.begin(), members.end(), is_before_in_yaml);
  return {sorted.begin(), sorted.end()};
}

class YamlWriter {
 public:
  std::string document(const Value& value) && {
    write(value, 0, false);
    return std::string(trim(text_));
  }

 private:
  void put(std::string_view piece) {
    text_ += piece;
    column_ += std::ranges::count_if(piece, [](char c) { return (c & 0xc0) != 0x80; });
  }

  void begin_line(std::size_t indent) {
    require_size(text_.size());
    if (column_ > 0) text_ += '\n';
    text_.append(indent, ' ');
    column_ = indent;
  }

  // `indent` is that of the collection which holds the value. After a key, a collection begins a
  // line; after a dash, it goes on in the same one.
  void write(const Value& value, std::size_t indent, bool follows_key) {
    const std::size_t inner = text_.empty() ? 0 : indent + 2;
    if (value.kind() == Kind::kList && value.is_true()) {
      write_list(value.list(), follows_key ? indent : inner, follows_key);
    } else if (value.kind() == Kind::kStruct && value.record().fields.empty()) {
      write(value.record().in_json.value_or(Value::Map()), indent, follows_key);
    } else if (value.kind() >= Kind::kMap && value.is_true()) {
      write_map(value, inner, follows_key);
    } else {
      if (follows_key) put(" ");
      write_scalar(value, indent + 2);
    }
  }

  void write_list(const Value::List& items, std::size_t indent, bool begins_line) {
    for (const Value& item : items) {
      if (std::exchange(begins_line, true)) begin_line(indent);
      put("- ");
      write(item, indent, false);
    }
  }

  void write_map(const Value& value, std::size_t indent, bool begins_line) {
    Members members = members_in(value);
    if (value.kind() == Kind::kMap) members = sorted_for_yaml(members);
    for (const auto& [key, item] : members) {
      if (std::exchange(begins_line, true)) begin_line(indent);
      if (value.traits().has_integer_keys) {
        put(key);
      } else {
        write_text(value.kind() == Kind::kStruct ? ascii_lower(key) : key, std::nullopt);
      }
      put(":");
      write(item, indent, true);
    }
  }

  void write_scalar(const Value& value, std::size_t indent) {
    if (value.kind() == Kind::kString) {
      write_text(value.string(), indent);
    } else if (value.kind() == Kind::kFloat) {
      const double number = value.number();
      put(std::isfinite(number) ? shortest_text(number, 6)
                                : replace_all(ascii_lower(trim(value.text(), "+")),
                                              std::isnan(number) ? "nan" : "inf",
                                              std::isnan(number) ? ".nan" : ".inf"));
    } else if (value.kind() == Kind::kNil) {
      put("null");
    } else {
      put(value.kind() == Kind::kMap ? "{}" : value.text());
    }
  }

  // Further lines are at `indent`. With none, the text is a key, and stays on one line.
  void write_text(const std::string& text, std::optional<std::size_t> indent) {
    if (find_malformed_utf8(text) != std::string::npos) {
      put("!!binary " + encode_base64(text));
      return;
    }
    const std::u32string letters = decode_utf8(text);
    const bool has_lines = contains(text, "\n");
    const bool suits_block = indent && !text.ends_with(' ') && !contains(text, " \n");
    if (!std::ranges::all_of(letters, is_printable_in_yaml) || looks_typed(text) ||
        (has_lines && !suits_block)) {
      write_folded(letters, "\"", indent);
    } else if (has_lines) {
      write_block(text, *indent);
    } else {
      write_folded(letters, needs_yaml_quotes(text) ? "'" : "", indent);
    }
  }

  void write_folded(const std::u32string& letters, std::string_view quote_mark,
                    std::optional<std::size_t> indent) {
    const bool has_escapes = quote_mark == "\"";
    put(quote_mark);
    for (std::size_t i = 0; i < letters.size(); ++i) {
      const char32_t c = letters[i];
      const bool may_fold = c == ' ' && indent && column_ > kFoldAfterColumn && i > 0 &&
                            i + 1 < letters.size() && letters[i - 1] != ' ';
      if (may_fold && (has_escapes || letters[i + 1] != ' ')) {
        begin_line(*indent);
        if (letters[i + 1] == ' ') put("\\");
      } else if (has_escapes) {
        put(yaml_escape(c));
      } else {
        put(c == '\'' && !quote_mark.empty() ? "''" : encode_utf8({&c, 1}));
      }
    }
    put(quote_mark);
  }

  void write_block(const std::string& text, std::size_t indent) {
    put(text.starts_with(' ') || text.starts_with('\n') ? "|2" : "|");
    if (!text.ends_with('\n')) put("-");
    if (text == "\n" || text.ends_with("\n\n")) put("+");
    for (const std::string& line : split(text, "\n")) {
      require_size((text_ += '\n').size());
      column_ = 0;
      if (!line.empty()) put(std::string(indent, ' ') + line);
    }
  }

  std::string text_;
  std::size_t column_ = 0;
};

}  // namespace

std::string to_yaml(const Value& value) { return YamlWriter().document(value); }

}  // namespace drover::gotemplate
