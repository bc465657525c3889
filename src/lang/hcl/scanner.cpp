#include "lang/hcl/scanner.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.h"

namespace drover::hcl {
namespace {
const std::string kTooDeep = fmt::format("This exceeds the nesting limit of {}.", kMaxNesting);
}  // namespace

Scanner::Nested::Nested(Scanner& scanner, bool skip_newlines)
    : scanner_(scanner), outer_skips_newlines_(scanner.skip_newlines_) {
  if (scanner.depth_ >= kMaxNesting) scanner.fail(kTooDeep);
  ++scanner.depth_;
  scanner.skip_newlines_ = skip_newlines;
}

Scanner::Nested::~Nested() {
  --scanner_.depth_;
  scanner_.skip_newlines_ = outer_skips_newlines_;
}

Scanner::Scanner(const Source& source, Dialect dialect) : source_(source), dialect_(dialect) {
  const std::size_t lone_cr = source.text.find('\r');
  if (lone_cr != std::string::npos && !contains(source.text, "\n")) {
    throw Diagnostic({&source, lone_cr, lone_cr + 1},
                     "Lines end in CR alone: save the file with LF or CRLF.");
  }
  const std::size_t bad = find_malformed_utf8(source.text);
  if (bad == std::string::npos) return;
  throw Diagnostic({&source, bad, bad + 1}, "Invalid character encoding: save the file as UTF-8.");
}

std::string_view Scanner::rest() const { return std::string_view(source_.text).substr(offset_); }
std::string_view Scanner::peek() const { return rest().substr(next_token() - offset_); }

std::size_t Scanner::next_token() const {
  const std::string_view text = source_.text;
  for (std::size_t at = offset_;;) {
    at = std::min(text.find_first_not_of(skip_newlines_ ? " \t\n" : " \t", at), text.size());
    const std::string_view ahead = text.substr(at);
    if (ahead.starts_with('#') || ahead.starts_with("//")) {
      at = text.find('\n', at);
    } else if (ahead.starts_with("/*")) {
      const std::size_t end = text.find("*/", at + 2);
      if (end == std::string::npos) throw Diagnostic({&source_, at, at + 2}, "Unclosed comment.");
      at = end + 2;
    } else {
      return at;
    }
  }
}

bool Scanner::accept(std::string_view token) {
  if (!peek().starts_with(token)) return false;
  offset_ = next_token() + token.size();
  return true;
}

bool Scanner::accept_keyword(std::string_view word) {
  return name_length(peek()) == word.size() && accept(word);
}

std::optional<std::string> Scanner::accept_name() {
  std::size_t length = name_length(peek());
  if (legacy() && length > 0) {  // There, a name may hold dots.
    const auto goes_on = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
    };
    length = std::find_if_not(peek().begin() + length, peek().end(), goes_on) - peek().begin();
  }
  const std::string_view name = peek().substr(0, length);
  if (name.empty()) return std::nullopt;
  accept(name);
  return std::string(name);
}

void Scanner::expect(std::string_view token, std::string_view purpose) {
  if (!accept(token)) fail_expecting(fmt::format("\"{}\" {}", token, purpose));
}

std::string Scanner::expect_name(std::string_view what) {
  std::optional<std::string> name = accept_name();
  if (!name) fail_expecting(what);
  return *std::move(name);
}

void Scanner::skip_blank_lines() {
  while (accept("\n")) {
  }
}

void Scanner::fail(const std::string& message) const {
  const std::size_t at = next_token();
  throw Diagnostic({&source_, at, at + name_length(peek())}, message);
}

void Scanner::fail_expecting(std::string_view expected) const {
  const std::string_view ahead = peek();
  if (ahead.empty()) fail(fmt::format("Expected {}, but the file ends here.", expected));
  if (ahead[0] == '\n') fail(fmt::format("Expected {}, but the line ends here.", expected));
  const std::size_t size = std::max(name_length(ahead), first_code_point(ahead).size);
  fail(fmt::format("Expected {}, but found {}.", expected, quote(ahead.substr(0, size))));
}

void Scanner::count_node() {
  if (++nodes_ <= kMaxSyntaxNodes) return;
  fail(fmt::format("The file exceeds the limit of {} syntax elements.", kMaxSyntaxNodes));
}

Expression Scanner::node(Form form, std::size_t begin, std::vector<Expression> operands) {
  constexpr int kMaxHeight = 4 * kMaxNesting;  // `a + b + ...` grows a tree without nesting.
  count_node();
  Expression result{form, since(begin), std::move(operands)};
  for (const Expression& operand : result.operands) {
    result.height = std::max<std::uint16_t>(result.height, operand.height + 1);
  }
  if (result.height > kMaxHeight) {
    fail(fmt::format("This exceeds the limit of {} chained operations.", kMaxHeight));
  }
  return result;
}

Expression Scanner::literal(std::size_t begin, Value value) {
  Expression result = node(Form::kLiteral, begin);
  result.value = std::move(value);
  return result;
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const auto [c, size] = first_code_point(text.substr(length));
    const bool continues = length > 0 && (c == '-' || is_mark_or_digit(c));
    if (!continues && c != '_' && !is_letter(c)) break;
    length += size;
  }
  return length;
}

}  // namespace drover::hcl
