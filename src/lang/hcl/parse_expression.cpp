#include <algorithm>
#include <array>
#include <utility>

#include "lang/hcl/scanner.h"

namespace drover::hcl {
namespace {

struct Operator {
  std::string_view token;
  int precedence;
};
// Longer tokens stand before their prefixes.
constexpr std::array<Operator, 13> kOperators{{{"||", 1},
                                               {"&&", 2},
                                               {"==", 3},
                                               {"!=", 3},
                                               {"<=", 4},
                                               {">=", 4},
                                               {"<", 4},
                                               {">", 4},
                                               {"+", 5},
                                               {"-", 5},
                                               {"*", 6},
                                               {"/", 6},
                                               {"%", 6}}};

Expression named(std::string_view name, Expression expression) {
  expression.name = name;
  return expression;
}

std::size_t count_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t length = count_digits(text);
  for (const std::string_view marker : {".", "e", "E", "e+", "E+", "e-", "E-"}) {
    if (!text.substr(length).starts_with(marker)) continue;
    const std::size_t digits = count_digits(text.substr(length + marker.size()));
    if (digits > 0) length += marker.size() + digits;
  }
  return length;
}

Expression parse_number(Scanner& in, std::size_t length) {
  const std::size_t begin = in.next_token();
  in.move_to(begin + length);
  try {
    return in.literal(begin, Value(std::string(in.since(begin).text())).number());
  } catch (const BadValue&) {
    throw Diagnostic(in.since(begin), "This number is out of range.");
  }
}

// The older dialect keeps a number as it was spelled, such as 1.50 or 0x10, since a key for text
// may take it. Only a plain whole number is one at once.
Expression parse_spelled_number(Scanner& in) {
  const std::string_view rest = in.peek();
  const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
  const std::size_t length =
      is_hex ? std::min(rest.find_first_not_of("0123456789abcdefABCDEF", 2), rest.size())
             : number_length(rest);
  const bool is_odd = length > 1 && (rest[0] == '0' || rest[length - 1] == '0') &&
                      (count_digits(rest) < length || rest[0] == '0');
  if (!is_odd || (rest[0] == '0' && rest[1] == '.' && rest[length - 1] != '0'))
    return parse_number(in, length);
  const std::size_t begin = in.next_token();
  in.move_to(begin + length);
  return in.literal(begin, std::string(rest.substr(0, length)));
}

// Whether the bracket just opened holds a `for` expression. Consumes the keyword if so.
bool accept_for(Scanner& in) {
  const Scanner::Nested nested(in, true);
  return !in.legacy() && in.accept_keyword("for");
}

Expression parse_for(Scanner& in, std::size_t begin, Form form) {
  const Scanner::Nested nested(in, true);
  Expression clause = parse_for_clause(in, begin);
  in.expect(":", "after the collection");
  Expression key;
  if (form == Form::kForObject) {
    key = parse_expression(in);
    in.expect("=>", "between the key and the value");
  }
  Expression value = parse_expression(in);
  const bool grouped = form == Form::kForObject && in.accept("...");
  Expression condition = in.accept_keyword("if") ? parse_expression(in) : in.literal(begin, true);
  in.expect(form == Form::kForObject ? "}" : "]", "to end the for expression");
  Expression result = in.node(form, begin, std::move(clause.operands[0]), std::move(condition),
                              std::move(value), std::move(key));
  result.key_name = clause.key_name;
  result.ellipsis = grouped;
  return named(clause.name, std::move(result));
}

Expression parse_list(Scanner& in, std::size_t begin, Form form, std::string_view close) {
  const Scanner::Nested nested(in, true);
  std::vector<Expression> items;
  bool expanded = false;
  while (!in.accept(close)) {
    items.push_back(parse_expression(in));
    expanded = form == Form::kCall && in.accept("...");
    if (!expanded && in.accept(",")) continue;
    in.expect(close, "or a comma");
    break;
  }
  Expression result = in.node(form, begin, std::move(items));
  result.ellipsis = expanded;
  return result;
}

Expression parse_key(Scanner& in) {
  const std::size_t begin = in.next_token();
  if (const std::optional<std::string> name = in.legacy() ? in.accept_name() : std::nullopt)
    return in.literal(begin, *name);
  Expression key = parse_expression(in);
  const std::string text(key.range.text());
  if (name_length(text) == text.size()) return in.literal(begin, text);
  if (key.form == Form::kAttribute) {
    throw Diagnostic(
        key.range, "Ambiguous key: put it in quotes to name it, or in parentheses to compute it.");
  }
  return key;
}

Expression parse_object(Scanner& in, std::size_t begin) {
  const Scanner::Nested nested(in, false);
  std::vector<Expression> parts;
  for (in.skip_blank_lines(); !in.accept("}"); in.skip_blank_lines()) {
    parts.push_back(parse_key(in));
    if (in.accept(":")) {
      in.skip_blank_lines();  // As JSON allows.
    } else if (!in.legacy() || !in.peek().starts_with('{')) {
      in.expect("=", "between the key and the value");
    }
    parts.push_back(parse_expression(in));
    const bool line_ended = in.peek().starts_with('\n');
    in.skip_blank_lines();
    if (!in.accept(",") && !line_ended && !in.legacy() && !in.peek().starts_with('}')) {
      in.fail_expecting(R"(a comma, a newline or "}")");
    }
  }
  return in.node(Form::kObject, begin, std::move(parts));
}

Expression parse_term(Scanner& in) {
  const std::size_t begin = in.next_token();
  if (in.peek().starts_with('"')) return parse_quoted(in);
  if (in.peek().starts_with("<<")) return parse_heredoc(in);
  if (count_digits(in.peek()) > 0)
    return in.legacy() ? parse_spelled_number(in) : parse_number(in, number_length(in.peek()));
  if (in.accept("[")) {
    return accept_for(in) ? parse_for(in, begin, Form::kForTuple)
                          : parse_list(in, begin, Form::kTuple, "]");
  }
  if (in.accept("{")) {
    return accept_for(in) ? parse_for(in, begin, Form::kForObject) : parse_object(in, begin);
  }
  if (in.accept("(")) {
    const Scanner::Nested nested(in, true);
    Expression inner = parse_expression(in);
    in.expect(")", "to close the parenthesis");
    return in.node(Form::kParentheses, begin, std::move(inner));
  }
  if (in.peek().starts_with('\'')) in.fail("Strings take double quotes, not single ones.");
  const std::string name = in.expect_name("an expression");
  if (in.accept("(")) return named(name, parse_list(in, begin, Form::kCall, ")"));
  if (name == "true" || name == "false") return in.literal(begin, name == "true");
  if (name == "null") return in.literal(begin, {});
  return named(name, in.node(Form::kVariable, begin));
}

// Reads what follows a dot: a name, or an index as in `list.0`.
Expression parse_member(Scanner& in, Expression subject) {
  const std::size_t begin = subject.range.begin;
  if (const std::size_t digits = count_digits(in.peek()); digits > 0) {
    if (number_length(in.peek()) > digits) in.fail("Two indexes cannot follow dots: write [0][1].");
    Expression index = parse_number(in, digits);
    return in.node(Form::kIndex, begin, std::move(subject), std::move(index));
  }
  const std::string name = in.expect_name("an attribute name after the dot");
  return named(name, in.node(Form::kAttribute, begin, std::move(subject)));
}

bool accept_dot(Scanner& in) { return !in.peek().starts_with("...") && in.accept("."); }

// What follows `.*`. It takes in only the dots that follow, where `[*]` takes in everything.
Expression parse_attribute_splat(Scanner& in, Expression subject) {
  const std::size_t begin = subject.range.begin;
  Expression each = in.node(Form::kSplatItem, begin);
  while (accept_dot(in)) each = parse_member(in, std::move(each));
  return in.node(Form::kSplat, begin, std::move(subject), std::move(each));
}

// Reads what follows an opening bracket, up to its partner. Empty for `[*]`.
std::optional<Expression> parse_subscript(Scanner& in) {
  const Scanner::Nested nested(in, true);
  std::optional<Expression> key;
  if (!in.accept("*")) key = parse_expression(in);
  in.expect("]", "to close the index");
  return key;
}

Expression parse_traversals(Scanner& in, Expression subject) {
  const std::size_t begin = subject.range.begin;
  while (true) {
    if (accept_dot(in)) {
      subject = in.accept("*") ? parse_attribute_splat(in, std::move(subject))
                               : parse_member(in, std::move(subject));
    } else if (!in.accept("[")) {
      return subject;
    } else if (std::optional<Expression> key = parse_subscript(in)) {
      subject = in.node(Form::kIndex, begin, std::move(subject), *std::move(key));
    } else {
      const Scanner::Nested nested(in);
      Expression each = parse_traversals(in, in.node(Form::kSplatItem, begin));
      return in.node(Form::kSplat, begin, std::move(subject), std::move(each));
    }
  }
}

Expression parse_unary(Scanner& in) {
  const std::size_t begin = in.next_token();
  for (const std::string_view sign : {"-", "!"}) {
    if (!in.accept(sign)) continue;
    const Scanner::Nested nested(in);
    return named(sign, in.node(Form::kUnary, begin, parse_unary(in)));
  }
  return parse_traversals(in, parse_term(in));
}

Expression parse_binary(Scanner& in, int lowest_precedence) {
  const std::size_t begin = in.next_token();
  Expression left = parse_unary(in);
  while (true) {
    const std::string_view ahead = in.peek();
    const auto* found = std::ranges::find_if(
        kOperators, [&](const Operator& op) { return ahead.starts_with(op.token); });
    if (found == kOperators.end() || found->precedence < lowest_precedence) return left;
    in.accept(found->token);
    Expression right = parse_binary(in, found->precedence + 1);
    left = named(found->token, in.node(Form::kBinary, begin, std::move(left), std::move(right)));
  }
}

}  // namespace

Expression parse_expression(Scanner& in) {
  const std::size_t begin = in.next_token();
  Expression condition = parse_binary(in, 0);
  if (!in.accept("?")) return condition;
  const Scanner::Nested nested(in);
  Expression then = parse_expression(in);
  in.expect(":", "before the result for a false condition");
  Expression otherwise = parse_expression(in);
  return in.node(Form::kConditional, begin, std::move(condition), std::move(then),
                 std::move(otherwise));
}

Expression parse_for_clause(Scanner& in, std::size_t begin) {
  std::string key_name;
  std::string name = in.expect_name("a variable name after \"for\"");
  if (in.accept(",")) key_name = std::exchange(name, in.expect_name("a second variable name"));
  if (!in.accept_keyword("in")) in.fail_expecting("\"in\"");
  Expression clause = in.node(Form::kForTuple, begin, parse_expression(in));
  clause.key_name = key_name;
  return named(name, std::move(clause));
}

}  // namespace drover::hcl
