#include "lang/gotemplate/scanner.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace drover::gotemplate {
namespace {

using enum Token::Kind;

constexpr std::string_view kSpace = " \t\r\n";

bool is_blank(std::string_view text, std::size_t at) {
  return at < text.size() && contains(kSpace, text.substr(at, 1));
}
bool is_digit(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// From just past the backslash.
std::string take_escape(std::string_view& rest) {
  constexpr std::string_view kLetters = "abfnrtv\\\"'";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\\"'";
  const char letter = rest[0];
  if (const std::size_t known = kLetters.find(letter); known != std::string::npos) {
    rest.remove_prefix(1);
    return {kMeanings[known]};
  }
  const std::size_t form = std::string_view("xuU").find(letter);
  const bool is_octal = form == std::string::npos;
  const std::size_t size = is_octal ? 3 : std::size_t{2} << form;
  const std::string_view digits = rest.substr(is_octal ? 0 : 1, size);
  const auto code = parse_integer<std::uint32_t>(digits, is_octal ? 8 : 16);
  if (!code || digits.size() < size || *code > (is_octal ? 0xffU : 0x10ffffU))
    throw Mistake(fmt::format("unknown escape \\{} in a string", letter));
  rest.remove_prefix(size + (is_octal ? 0 : 1));
  return is_octal || letter == 'x' ? std::string(1, static_cast<char>(*code))
                                   : encode_utf8(std::u32string(1, *code));
}

std::string unescaped(std::string_view rest) {
  std::string text;
  for (std::size_t slash = 0; (slash = rest.find('\\')) != std::string::npos;) {
    text += rest.substr(0, slash);
    rest.remove_prefix(slash + 1);
    text += take_escape(rest);
  }
  return text.append(rest);
}

}  // namespace

std::string_view Scanner::take(std::size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  line_ += static_cast<int>(std::ranges::count(taken, '\n'));
  rest_.remove_prefix(taken.size());
  return taken;
}

bool Scanner::skip_space() { return !take(rest_.find_first_not_of(kSpace)).empty(); }

// With its trim marker, if it has one.
std::size_t Scanner::size_of_opening() const {
  const std::size_t size = delimiters_.left.size();
  return size + (rest_.substr(size).starts_with('-') && is_blank(rest_, size + 1) ? 2 : 0);
}

bool Scanner::accept_closing() {
  const std::size_t blanks = std::min(rest_.find_first_not_of(kSpace), rest_.size());
  const bool trims =
      blanks > 0 && rest_.substr(blanks).starts_with("-" + std::string(delimiters_.right));
  if (!trims && !rest_.substr(blanks).starts_with(delimiters_.right)) return false;
  take(blanks + delimiters_.right.size() + (trims ? 1 : 0));
  if (trims) skip_space();
  return true;
}

Token Scanner::next() {
  const int first_line = line_;
  Token token = is_inside_ ? inside() : outside();
  token.line = token.kind == kText || token.kind == kClose ? first_line : line_;
  return token;
}

Token Scanner::outside() {
  if (rest_.empty()) return {};
  if (!rest_.starts_with(delimiters_.left)) {
    std::string text(take(rest_.find(delimiters_.left)));
    if (!rest_.empty() && size_of_opening() > delimiters_.left.size())
      text.erase(text.find_last_not_of(kSpace) + 1);
    return {kText, std::move(text)};
  }
  take(size_of_opening());
  if (!rest_.starts_with("/*")) {
    is_inside_ = true;
    return {kOpen};
  }
  const std::size_t end = rest_.find("*/", 2);
  if (end == std::string::npos) throw Mistake("unclosed comment");
  take(end + 2);
  if (!accept_closing()) throw Mistake("comment ends before closing delimiter");
  return {kText};
}

Token Scanner::inside() {
  if (accept_closing()) {
    is_inside_ = false;
    return {kClose, std::string(delimiters_.right)};
  }
  Token token{.kind = kLiteral, .follows_space = skip_space()};
  if (rest_.empty()) throw Mistake("unclosed action");
  const std::string_view first = rest_.substr(0, 1);
  const std::string_view before = rest_;
  if (contains("\"`'", first)) {
    token.literal = quoted();
  } else if (is_digit(rest_, 0) || contains("+-", first) || (first == "." && is_digit(rest_, 1))) {
    token.literal = number();
  } else if (contains("|(),=", first) || rest_.starts_with(":=")) {
    token.kind = kMark;
    take(first == ":" ? 2 : 1);
  } else if (first == "." || first == "$") {
    token.kind = take(1) == "." ? kField : kVariable;
    take_name();
  } else if (token.kind = kWord; take_name().empty()) {
    throw Mistake(fmt::format("unexpected {} in an action",
                              quote(rest_.substr(0, first_code_point(rest_).size))));
  }
  token.text = before.substr(0, before.size() - rest_.size()).substr(token.kind == kField ? 1 : 0);
  return token;
}

std::string_view Scanner::take_name() {
  std::size_t size = 0;
  while (size < rest_.size()) {
    const CodePoint next = first_code_point(rest_.substr(size));
    if (next.value != '_' && !is_letter(next.value) && !is_mark_or_digit(next.value)) break;
    size += next.size;
  }
  return take(size);
}

Value Scanner::quoted() {
  const char mark = rest_[0];
  std::size_t end = 1;
  while (end < rest_.size() && rest_[end] != mark && (mark == '`' || rest_[end] != '\n'))
    end += mark != '`' && rest_[end] == '\\' ? 2 : 1;
  if (end >= rest_.size() || rest_[end] != mark) throw Mistake("unterminated quoted string");
  const std::string_view inner = take(end + 1).substr(1, end - 1);
  if (mark == '`') return replace_all(inner, "\r", "");
  if (mark == '"') return unescaped(inner);
  const std::u32string letters = decode_utf8(unescaped(inner));
  if (letters.size() != 1) throw Mistake("a character constant holds one character");
  return std::int64_t{letters[0]};
}

Value Scanner::number() {
  static const RE2 kNumber(R"(([-+]?(?:0[xX](?:[pP][-+]|[\w.])*|(?:[eE][-+]|[\w.])*)))");
  static const RE2 kWhole("([-+]?)(0[xXbBoO]?|)([0-9a-fA-F]+)");
  std::string written;
  re2::StringPiece ahead(rest_.data(), rest_.size());
  RE2::Consume(&ahead, kNumber, &written);
  take(written.size());
  const std::string plain = replace_all(trim(written, "+"), "_", "");
  std::string sign;
  std::string prefix;
  std::string digits;
  if (RE2::FullMatch(plain, kWhole, &sign, &prefix, &digits)) {
    static const std::map<std::string, int> kBases{
        {"", 10}, {"0", 8}, {"0o", 8}, {"0x", 16}, {"0b", 2}};
    if (const auto whole =
            parse_integer<std::int64_t>(sign + digits, kBases.at(ascii_lower(prefix))))
      return *whole;
  }
  if (const auto real = parse_float(plain);
      real && plain.find_first_of(".eEpP") != std::string::npos)
    return *real;
  throw Mistake(fmt::format("bad number syntax: {}", quote(written)));
}

}  // namespace drover::gotemplate
