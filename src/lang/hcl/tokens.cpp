#include "lang/hcl/tokens.h"

#include <re2/re2.h>

#include "base/text.h"
#include "lang/hcl/scanner.h"

namespace drover::hcl {

namespace {

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : rest_(text) {}

  std::vector<Token> all() && {
    read_code(false);
    return std::move(tokens_);
  }

 private:
  using enum Token::Kind;

  void take(Token::Kind kind, std::size_t size) {
    if (size > 0) tokens_.push_back({kind, rest_.substr(0, size)});
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  [[nodiscard]] std::size_t match(const RE2& pattern) const {
    re2::StringPiece after(rest_.data(), rest_.size());
    return RE2::Consume(&after, pattern) ? rest_.size() - after.size() : 0;
  }

  // In a template's sequence, it stops after the brace that closes that.
  void read_code(bool is_in_sequence) {
    for (int depth = 0;
         !(rest_ = rest_.substr(std::min(rest_.find_first_not_of(" \t"), rest_.size()))).empty();) {
      if (is_in_sequence && depth == 0 && (rest_.starts_with('}') || rest_.starts_with("~}"))) {
        take(kCloseSequence, rest_.find('}') + 1);
        return;
      }
      if (rest_.starts_with('{')) ++depth;
      if (rest_.starts_with('}')) --depth;
      read_token();
    }
  }

  void read_token() {
    static const RE2 kCommentForm(R"((?:#|//)[^\n]*\n?|/\*(?s:.*?)\*/)");
    static const RE2 kLineEnd(R"(\r?\n)");
    static const RE2 kHeredoc(R"(<<-?[^\s]+\r?\n)");
    static const RE2 kNumberForm(R"(\d+(?:\.\d+)*(?:[eE][-+]?\d+)?)");
    static const RE2 kLongMark(R"(\.\.\.|==|!=|<=|>=|&&|\|\||=>|::)");
    if (rest_.starts_with('"')) {
      take(kOpenQuote, 1);
      read_template("");
    } else if (const std::size_t size = match(kHeredoc)) {
      take(kOpenQuote, size);
      read_template(trim(tokens_.back().text, "<-\r\n"));
    } else {
      for (const auto& [kind, length] : {std::pair(kComment, match(kCommentForm)),
                                         {kNewline, match(kLineEnd)},
                                         {kNumber, match(kNumberForm)},
                                         {kName, name_length(rest_)},
                                         {kMark, std::max<std::size_t>(match(kLongMark), 1)}}) {
        take(kind, length);
        if (length > 0) return;
      }
    }
  }

  // With no closing word, it is in quotes.
  void read_template(std::string_view closing_word) {
    static const RE2 kInQuotes(R"((?:\\.|\$\$\{|%%\{|[^"\\$%])+|.)");
    static const RE2 kInHeredoc(R"((?:\$\$\{|%%\{|[^\n$%])+\n?|(?s:.))");
    static const RE2 kSequence(R"([$%]\{~?)");
    while (!rest_.empty()) {
      const bool begins_line = tokens_.back().text.ends_with('\n');
      const std::string_view line = begins_line ? rest_.substr(0, rest_.find('\n')) : "";
      if (closing_word.empty() ? rest_.starts_with('"') : trim(line) == closing_word) {
        take(kCloseQuote, closing_word.empty() ? 1 : line.size() - (line.ends_with('\r') ? 1 : 0));
        return;
      }
      if (const std::size_t size = match(kSequence)) {
        take(kOpenSequence, size);
        read_code(true);
      } else {
        take(kText, std::max<std::size_t>(match(closing_word.empty() ? kInQuotes : kInHeredoc), 1));
      }
    }
  }

  std::string_view rest_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text) { return Tokenizer(text).all(); }

}  // namespace drover::hcl
