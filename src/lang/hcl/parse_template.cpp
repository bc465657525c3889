// Quoted strings and heredocs. Both are first cut into a flat list of pieces, because whitespace
// stripping and indentation work on neighbours, whatever directive they are in.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/unicode.h"
#include "lang/hcl/scanner.h"

namespace drover::hcl {
namespace {

enum class Mark : std::uint8_t { kText, kInterpolation, kIf, kElse, kEndIf, kFor, kEndFor };

struct Piece {
  Mark mark = Mark::kText;
  Range range{};
  std::string text{};  // At most one line.
  Expression expression{};
  bool strips_before = false;
  bool strips_after = false;
};
using Pieces = std::vector<Piece>;

Mark read_directive(Scanner& in, Expression& expression) {
  if (in.accept_keyword("if")) {
    expression = parse_expression(in);
    return Mark::kIf;
  }
  if (in.accept_keyword("for")) {
    expression = parse_for_clause(in, in.offset());
    return Mark::kFor;
  }
  if (in.accept_keyword("else")) return Mark::kElse;
  if (in.accept_keyword("endif")) return Mark::kEndIf;
  if (in.accept_keyword("endfor")) return Mark::kEndFor;
  in.fail_expecting("if, else, endif, for or endfor (write %%{ for a literal %{)");
}

Piece read_sequence(Scanner& in) {
  const Scanner::Nested nested(in, true);
  const std::size_t begin = in.offset();
  const bool interpolation = in.rest().starts_with('$');
  in.advance(2);
  Piece piece{.mark = Mark::kInterpolation, .strips_before = in.accept("~")};
  if (interpolation) {
    piece.expression = parse_expression(in);
  } else {
    piece.mark = read_directive(in, piece.expression);
  }
  piece.strips_after = in.accept("~");
  in.expect("}", "to close the sequence (write $${ for a literal ${)");
  piece.range = in.since(begin);
  return piece;
}

std::string read_escape(Scanner& in) {
  constexpr std::string_view kLetters = "nrt\"\\/";
  constexpr std::string_view kMeanings = "\n\r\t\"\\/";
  const std::string_view rest = in.rest().substr(1);
  if (const auto at = rest.empty() ? std::string::npos : kLetters.find(rest[0]);
      at != std::string::npos && (rest[0] != '/' || in.legacy())) {
    in.advance(2);
    return {kMeanings[at]};
  }
  if (const std::size_t at =
          rest.empty() ? std::string::npos : std::string_view("abfv").find(rest[0]);
      in.legacy() && at != std::string::npos) {
    in.advance(2);
    return {"\a\b\f\v"[at]};
  }
  const auto byte = rest.starts_with('x') ? parse_integer<std::uint8_t>(rest.substr(1, 2), 16)
                                          : parse_integer<std::uint8_t>(rest.substr(0, 3), 8);
  if (in.legacy() && byte && *byte < 0x80 && rest.size() >= 3) {
    in.advance(4);
    return {static_cast<char>(*byte)};
  }
  if (rest.starts_with('u') || rest.starts_with('U')) {
    const std::size_t digits = rest[0] == 'u' ? 4 : 8;
    const auto code = parse_integer<std::uint32_t>(rest.substr(1, digits), 16);
    if (rest.size() > digits && code && *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff)) {
      in.advance(2 + digits);
      return encode_utf8(std::u32string(1, *code));
    }
  }
  in.fail(R"(Invalid escape sequence. Write \\ for a backslash.)");
}

// Reads one sequence, escape or run of plain text.
void read_piece(Scanner& in, Pieces& pieces, bool quoted) {
  const std::string_view rest = in.rest();
  if (!in.legacy() && (rest.starts_with("${") || rest.starts_with("%{"))) {
    pieces.push_back(read_sequence(in));
    return;
  }
  if (pieces.empty() || pieces.back().mark != Mark::kText ||
      (!quoted && pieces.back().text.ends_with('\n'))) {
    in.count_node();
    pieces.emplace_back();
  }
  std::string& text = pieces.back().text;
  if (!in.legacy() && (rest.starts_with("$${") || rest.starts_with("%%{"))) {
    text += rest.substr(1, 2);
    in.advance(3);
  } else if (const std::size_t end = rest.find_first_of("{}\\", 2);
             in.legacy() && rest.starts_with("${") && end != std::string::npos &&
             rest[end] == '}') {
    text += rest.substr(0, end + 1);  // There, a quote between the braces ends nothing.
    in.advance(end + 1);
  } else if (quoted && rest.starts_with('\\')) {
    text += read_escape(in);
  } else {
    const std::string_view run =
        rest.substr(0, rest[0] == '\n' ? 1 : rest.find_first_of("$%\\\"\n", 1));
    text += run;
    in.advance(run.size());
  }
}

void apply_strip_markers(Pieces& pieces) {
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    Piece& before = pieces[i - 1];
    Piece& after = pieces[i];
    if (after.strips_before) before.text.resize(trim_trailing_space(before.text).size());
    if (before.strips_after) after.text = std::string(trim_leading_space(after.text));
  }
}

// For `<<-`: removes the indentation that all lines share. Blank lines have no say.
void remove_shared_indent(Pieces& pieces) {
  std::vector<Piece*> line_starts;
  std::size_t shared = std::numeric_limits<std::size_t>::max();
  bool at_line_start = true;
  for (Piece& piece : pieces) {
    const std::string_view text = piece.text;
    const std::string_view content = trim_leading_space(text);
    if (at_line_start && !(content.empty() && text.ends_with('\n'))) {
      shared = std::min(shared, decode_utf8(text.substr(0, text.size() - content.size())).size());
      line_starts.push_back(&piece);
    }
    at_line_start = text.ends_with('\n');
  }
  for (Piece* piece : line_starts)
    piece->text = encode_utf8(decode_utf8(piece->text).substr(shared));
}

// Builds the tree of directives from the flat list.
class Assembler {
 public:
  Assembler(Scanner& in, std::size_t begin, Pieces pieces)
      : in_(in), begin_(begin), pieces_(std::move(pieces)) {}

  Expression whole() {
    if (pieces_.size() == 1 && pieces_[0].mark == Mark::kInterpolation) {
      return in_.node(Form::kParentheses, begin_, std::move(pieces_[0].expression));
    }
    Expression result = sequence();
    if (next_ == pieces_.size()) return result;
    throw Diagnostic(pieces_[next_].range, "This directive has nothing to continue or end.");
  }

 private:
  bool accept(Mark mark) {
    const bool found = next_ < pieces_.size() && pieces_[next_].mark == mark;
    if (found) ++next_;
    return found;
  }

  Piece& last() { return pieces_[next_ - 1]; }

  Expression sequence() {
    const Scanner::Nested nested(in_);
    std::vector<Expression> parts;
    while (true) {
      std::string text;
      while (accept(Mark::kText)) text += last().text;
      if (!text.empty() || parts.empty()) parts.push_back(in_.literal(begin_, std::move(text)));
      if (accept(Mark::kInterpolation)) {
        parts.push_back(std::move(last().expression));
      } else if (accept(Mark::kIf)) {
        parts.push_back(conditional(last()));
      } else if (accept(Mark::kFor)) {
        parts.push_back(loop(last()));
      } else {
        break;
      }
    }
    if (parts.size() == 1) return std::move(parts[0]);
    return in_.node(Form::kTemplate, begin_, std::move(parts));
  }

  Expression conditional(Piece& opening) {
    Expression then = sequence();
    Expression otherwise = accept(Mark::kElse) ? sequence() : in_.literal(begin_, std::string());
    if (!accept(Mark::kEndIf)) throw Diagnostic(opening.range, "This has no %{ endif }.");
    return in_.node(Form::kConditional, begin_, std::move(opening.expression), std::move(then),
                    std::move(otherwise));
  }

  Expression loop(Piece& opening) {
    Expression& clause = opening.expression;
    Expression each = in_.node(Form::kForTuple, begin_, std::move(clause.operands[0]),
                               in_.literal(begin_, true), sequence());
    if (!accept(Mark::kEndFor)) throw Diagnostic(opening.range, "This has no %{ endfor }.");
    each.name = clause.name;
    each.key_name = clause.key_name;
    return in_.node(Form::kJoin, begin_, std::move(each));
  }

  Scanner& in_;
  std::size_t begin_;
  Pieces pieces_;
  std::size_t next_ = 0;
};

}  // namespace

Expression parse_quoted(Scanner& in) {
  const std::size_t begin = in.next_token();
  in.accept("\"");
  Pieces pieces;
  while (!in.rest().starts_with('"')) {
    if (in.rest().empty() || in.rest().starts_with('\n')) {
      throw Diagnostic(in.since(begin),
                       "Unclosed string. For text of several lines, use a heredoc (<<EOF).");
    }
    read_piece(in, pieces, true);
  }
  in.advance(1);
  apply_strip_markers(pieces);
  return Assembler(in, begin, std::move(pieces)).whole();
}

Expression parse_heredoc(Scanner& in) {
  const std::size_t begin = in.next_token();
  const bool flush = in.accept("<<-");
  if (!flush) in.accept("<<");
  const std::string_view marker = in.rest().substr(0, name_length(in.rest()));
  in.advance(marker.size());
  const Range opening = in.since(begin);
  in.advance(std::min(in.rest().find_first_not_of(" \t"), in.rest().size()));
  if (marker.empty() || !in.rest().starts_with('\n')) {
    throw Diagnostic(opening, "A heredoc begins with <<NAME, and nothing else on that line.");
  }
  in.advance(1);
  Pieces pieces;
  for (bool at_line_start = true;; at_line_start = pieces.back().text.ends_with('\n')) {
    if (in.rest().empty()) {
      throw Diagnostic(opening, fmt::format("Unclosed heredoc: no line holds only {}.", marker));
    }
    if (at_line_start) {
      const std::string_view line = in.rest().substr(0, in.rest().find('\n'));
      if (trim_spaces(line) == marker) {
        in.advance(line.size());
        break;
      }
    }
    read_piece(in, pieces, false);
  }
  apply_strip_markers(pieces);
  if (flush) remove_shared_indent(pieces);
  return Assembler(in, begin, std::move(pieces)).whole();
}

}  // namespace drover::hcl
