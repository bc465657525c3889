#include "core/node/env_file.h"

#include <re2/re2.h>

#include "base/unicode.h"

namespace drover::node {

namespace {

// One value: plain text, single quotes and double quotes, in any mix.
class ValueReader {
 public:
  explicit ValueReader(std::string_view text) : rest_(text) {}

  Result<std::string> read() && {
    std::size_t before_spaces = 0;
    while (!rest_.empty() && rest_[0] != '#') {
      const char next = TRY(take());
      const std::size_t size = value_.size();
      if (next == '"' || next == '\'') {
        TRY(read_quoted(next));
      } else {
        value_ += next;
      }
      if (next != ' ' && value_.size() > size) before_spaces = value_.size();
    }
    if (!rest_.empty()) value_.resize(before_spaces);
    if (contains(value_, {"\0", 1})) return invalid("a variable cannot hold a zero byte");
    return std::move(value_);
  }

 private:
  Result<char> take() {
    if (rest_.empty()) return invalid("a quote is not closed");
    const char next = std::exchange(rest_, rest_.substr(1))[0];
    if (static_cast<unsigned char>(next) < ' ')
      return invalid(R"(a tab or another control character must be escaped, as in "\t")");
    return next;
  }

  Status read_quoted(char mark) {
    for (char next = TRY(take()); next != mark; next = TRY(take())) {
      if (next == '\\' && mark == '"') {
        TRY(read_escape());
      } else {
        value_ += next;
      }
    }
    return {};
  }

  Status read_escape() {
    constexpr std::string_view kLetters = R"("\/bfnrt)";
    const char letter = TRY(take());
    if (const std::size_t known = kLetters.find(letter); known != std::string::npos) {
      value_ += "\"\\/\b\f\n\r\t"[known];
      return {};
    }
    if (letter != 'u') return invalid("a backslash in double quotes begins no known escape");
    char32_t code = TRY(read_hex());
    if (code >= 0xd800 && code < 0xe000) {
      if (!rest_.starts_with("\\u")) return invalid("a Unicode surrogate pair is incomplete");
      rest_.remove_prefix(2);
      const char32_t low = TRY(read_hex());
      const bool is_pair = code < 0xdc00 && low >= 0xdc00 && low < 0xe000;
      code = is_pair ? 0x10000 + ((code - 0xd800) << 10U) + (low - 0xdc00) : kReplacementCharacter;
    }
    value_ += encode_utf8({&code, 1});
    return {};
  }

  Result<char32_t> read_hex() {
    const auto code = parse_integer<std::uint16_t>(rest_.substr(0, 4), 16);
    if (!code || rest_.size() < 4) return invalid(R"(\u needs four hexadecimal digits)");
    rest_.remove_prefix(4);
    return *code;
  }

  std::string_view rest_;
  std::string value_;
};

Status add_line(std::string_view line, StringMap& variables) {
  static const RE2 kName(R"((?:export )?([A-Za-z_][\w./]*))");
  if (line.empty() || line.starts_with('#')) return {};
  const std::size_t equals = line.find('=');
  std::string name;
  if (equals == std::string::npos ||
      !RE2::FullMatch(std::string(trim_spaces(line.substr(0, equals))), kName, &name))
    return invalid("it is not KEY=VALUE");
  variables[name] = TRY(ValueReader(trim_spaces(line.substr(equals + 1))).read());
  return {};
}

}  // namespace

Result<StringMap> parse_env_file(std::string_view text) {
  StringMap variables;
  std::size_t number = 0;
  for (const std::string& line : split(clean_text(text), "\n")) {
    ++number;
    if (const Status added = add_line(trim_spaces(line), variables); !added)
      return invalid("line {}: {}", number, added.error().message);
  }
  return variables;
}

}  // namespace drover::node
