#include "lang/hcl/layout.h"

#include <algorithm>
#include <span>

#include "base/unicode.h"
#include "lang/hcl/parse.h"
#include "lang/hcl/tokens.h"

namespace drover::hcl {

namespace {

using TokenKind = Token::Kind;
using Tokens = std::span<const Token>;

bool is_mark(const Token& token, std::string_view marks) {
  return token.kind == TokenKind::kMark && contains(marks, fmt::format(" {} ", token.text));
}

int bracket_change(const Token& token) {
  if (token.kind == TokenKind::kOpenSequence || is_mark(token, " { [ ( ")) return 1;
  return token.kind == TokenKind::kCloseSequence || is_mark(token, " } ] ) ") ? -1 : 0;
}

// What follows the start of a heredoc does not count.
int bracket_sum(Tokens tokens) {
  int sum = 0;
  for (const Token& token : tokens) {
    if (token.text.starts_with("<<") && token.kind == TokenKind::kOpenQuote) break;
    sum += bracket_change(token);
  }
  return sum;
}

bool is_glued(const Token& a, const Token& b) {
  return b.kind == TokenKind::kNewline || (a.kind == TokenKind::kName && is_mark(b, " ( :: ")) ||
         (is_mark(a, " :: ") && b.kind == TokenKind::kName) || is_mark(a, " . ") ||
         is_mark(b, " . , ... ");
}

// `before` is the token in front of `a`, if any.
bool has_space_between(const Token* before, const Token& a, const Token& b) {
  using enum Token::Kind;
  if (is_glued(a, b)) return false;
  if (is_mark(a, " , ")) return true;
  if (a.kind == kText || a.kind == kOpenQuote || b.kind == kText || b.kind == kCloseQuote)
    return false;
  if (a.kind == kName && a.text == "in" && before != nullptr && before->kind == kName) return true;
  if (is_mark(a, " ! ") ||
      (is_mark(b, " [ ") && (a.kind == kName || a.kind == kNumber || bracket_change(a) < 0)))
    return false;
  if (is_mark(a, " - "))
    return before != nullptr &&
           !is_mark(*before, " ( { [ = : , ? + * / % - == != > >= < <= && || ! ");
  if (is_mark(a, " { ") || is_mark(b, " } ")) return !is_mark(a, " { ") || !is_mark(b, " } ");
  if ((a.kind == kOpenSequence && is_mark(b, " { ")) ||
      (is_mark(a, " } ") && b.kind == kCloseSequence))
    return true;
  return (a.kind != kCloseSequence || b.kind != kOpenSequence) && bracket_change(a) <= 0 &&
         bracket_change(b) >= 0;
}

std::string spaced(Tokens cell) {
  std::string text;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (i > 0 && has_space_between(i > 1 ? &cell[i - 2] : nullptr, cell[i - 1], cell[i]))
      text += ' ';
    text += cell[i].text;
  }
  return text;
}

// The second and the third cell line up with those of the neighbouring lines.
struct Line {
  std::string lead;
  std::string assignment;
  std::string comment;
};

class Indenter {
 public:
  // For a line that opens this many brackets, or closes them if it is negative.
  std::string indent_for(int change) {
    for (int closed = -change; closed > 0 && !opened_.empty();) {
      const int taken = std::min(closed, opened_.back());
      closed -= taken;
      opened_.back() -= taken;
      if (opened_.back() == 0) opened_.pop_back();
    }
    std::string indent(2 * opened_.size(), ' ');
    if (change > 0) opened_.push_back(change);
    return indent;
  }

 private:
  std::vector<int> opened_;  // By each line that is still open.
};

Line line_of(Tokens tokens, Indenter& indenter) {
  Line line;
  if (tokens.size() > 1 && tokens.back().kind == TokenKind::kComment) {
    line.comment = tokens.back().text;
    tokens = tokens.first(tokens.size() - 1);
  }
  const auto equals = std::find_if(tokens.begin() + 1, tokens.end(),
                                   [](const Token& token) { return is_mark(token, " = "); });
  if (const Tokens assignment(equals, tokens.end());
      !assignment.empty() && bracket_sum(assignment) == 0) {
    line.assignment = spaced(assignment);
    tokens = tokens.first(tokens.size() - assignment.size());
  }
  line.lead =
      (tokens[0].kind == TokenKind::kNewline ? "" : indenter.indent_for(bracket_sum(tokens))) +
      spaced(tokens);
  return line;
}

// Appends one cell to the lead of each line that has it, in one column for each run of such lines.
void align(std::vector<Line>& lines, std::string Line::* cell) {
  const auto lacks_cell = [&](const Line& line) { return (line.*cell).empty(); };
  const auto width_of = [](const Line& line) { return graphemes(line.lead).size(); };
  for (auto first = lines.begin();
       (first = std::find_if_not(first, lines.end(), lacks_cell)) != lines.end();) {
    const std::span run(first, std::find_if(first, lines.end(), lacks_cell));
    const std::size_t column = width_of(std::ranges::max(run, {}, width_of)) + 1;
    for (Line& line : run) line.lead += std::string(column - width_of(line), ' ') + line.*cell;
    first += std::ssize(run);
  }
}

}  // namespace

Result<std::string> canonical_layout(const std::string& name, std::string_view text) {
  const Source source(name, text);
  try {
    parse_file(source);
  } catch (const Diagnostic& diagnostic) {
    return invalid("{}", diagnostic.render());
  }
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  const std::vector<Token> tokens = tokens_of(text);
  const auto ends_line = [](const Token& token) {
    return token.kind == TokenKind::kNewline ||
           (token.kind == TokenKind::kComment && token.text.ends_with('\n'));
  };
  std::vector<Line> lines;
  Indenter indenter;
  for (auto first = tokens.begin(); first != tokens.end();) {
    const auto last = std::find_if(first, tokens.end() - 1, ends_line) + 1;
    lines.push_back(line_of({std::exchange(first, last), last}, indenter));
  }
  align(lines, &Line::assignment);
  align(lines, &Line::comment);
  std::string result;
  for (const Line& line : lines) result += line.lead;
  const std::size_t blanks = tokens.empty() ? text.size() : text.end() - tokens.back().text.end();
  return result.append(blanks, ' ');
}

}  // namespace drover::hcl
