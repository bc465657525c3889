#include <fmt/core.h>

#include <set>

#include "lang/hcl/scanner.h"

namespace drover::hcl {
namespace {

std::optional<std::string> accept_label(Scanner& in) {
  if (!in.peek().starts_with('"')) return in.accept_name();
  const Expression label = parse_quoted(in);
  if (label.form != Form::kLiteral) {
    throw Diagnostic(label.range, "A label is plain text: it cannot hold ${...} or %{...}.");
  }
  return label.value.string();
}

Body parse_block_body(Scanner& in);

void parse_item(Scanner& in, Body& body) {
  const std::size_t begin = in.next_token();
  if (!in.legacy() && in.peek().starts_with('"')) in.fail("Argument names must not be quoted.");
  std::optional<std::string> name = accept_label(in);
  if (!name) in.fail_expecting("an argument or a block");
  Range range = in.since(begin);
  in.count_node();
  if (in.legacy()) in.skip_blank_lines();
  if (in.accept("=")) {
    if (in.legacy()) in.skip_blank_lines();
    body.attributes.push_back({*std::move(name), range, parse_expression(in)});
    return;
  }
  Strings labels;
  while (std::optional<std::string> label = accept_label(in)) labels.push_back(*std::move(label));
  range = in.since(begin);
  if (in.legacy()) in.skip_blank_lines();
  if (!in.peek().starts_with('{')) {
    in.fail_expecting(labels.empty() ? R"("=" for an argument or "{" for a block)"
                                     : R"("{" to open the block)");
  }
  body.blocks.push_back({*std::move(name), std::move(labels), range, parse_block_body(in)});
}

// Reads up to a closing brace or the end of the file.
Body parse_items(Scanner& in) {
  Body body;
  const auto at_end = [&] { return in.peek().empty() || in.peek().starts_with('}'); };
  for (in.skip_blank_lines(); !at_end(); in.skip_blank_lines()) {
    parse_item(in, body);
    if (in.legacy()) {
      in.accept(",");
    } else if (!in.peek().empty() && !in.accept("\n")) {
      in.fail_expecting("a newline, since each argument and block needs its own line");
    }
  }
  std::set<std::string_view> seen;
  for (const Attribute& attribute : body.attributes) {
    if (in.legacy() || seen.insert(attribute.name).second) continue;
    throw Diagnostic(attribute.range,
                     fmt::format("The argument {} is already set.", quote(attribute.name)));
  }
  return body;
}

Body parse_one_line_body(Scanner& in) {
  Body body;
  if (in.peek().empty() || in.peek().starts_with('}')) return body;
  parse_item(in, body);
  if (!body.blocks.empty()) {
    throw Diagnostic(body.blocks[0].range, "A one-line block cannot hold another block.");
  }
  if (!in.peek().starts_with('}')) {
    in.fail_expecting(R"("}", since a one-line block holds only one argument)");
  }
  return body;
}

Body parse_block_body(Scanner& in) {
  const std::size_t open = in.next_token();
  in.accept("{");
  const Range brace = in.since(open);
  const Scanner::Nested nested(in, false);
  Body body =
      in.legacy() || in.peek().starts_with('\n') ? parse_items(in) : parse_one_line_body(in);
  if (!in.accept("}")) throw Diagnostic(brace, "Unclosed block: this brace has no partner.");
  return body;
}

Body parse_json_object(Scanner& in) {
  Expression object = parse_expression(in);
  if (object.form != Form::kObject) throw Diagnostic(object.range, "Expected a JSON object.");
  Body body;
  for (std::size_t i = 0; i < object.operands.size(); i += 2) {
    const Expression& key = object.operands[i];
    if (key.value.kind() != Kind::kString) throw Diagnostic(key.range, "Expected a name.");
    body.attributes.push_back({key.value.string(), key.range, std::move(object.operands[i + 1])});
  }
  return body;
}

void expect_end(Scanner& in) {
  in.skip_blank_lines();
  if (!in.peek().empty()) in.fail_expecting("the end of the input");
}

}  // namespace

Body parse_file(const Source& source, Dialect dialect) {
  Scanner in(source, dialect);
  in.skip_blank_lines();
  Body body = in.peek().starts_with('{') ? parse_json_object(in) : parse_items(in);
  expect_end(in);
  return body;
}

Expression parse_expression(const Source& source) {
  Scanner in(source, Dialect::kNative);
  const Scanner::Nested nested(in, true);
  Expression expression = parse_expression(in);
  expect_end(in);
  return expression;
}

}  // namespace drover::hcl
