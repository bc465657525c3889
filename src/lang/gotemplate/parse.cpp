#include <algorithm>

#include "lang/gotemplate/functions.h"
#include "lang/gotemplate/scanner.h"
#include "lang/gotemplate/syntax.h"

namespace drover::gotemplate {
namespace {

using TokenKind = Token::Kind;

constexpr int kMaxTokens = 500'000;
constexpr std::size_t kMaxVariables = 1000;  // In scope at once.
constexpr std::size_t kMaxName = 256;
constexpr std::size_t kMaxDelimiter = 32;

std::string short_name(std::string name) {
  if (name.size() > kMaxName)
    throw Mistake(fmt::format("a name exceeds the limit of {} bytes", kMaxName));
  return name;
}

class Parser {
 public:
  Parser(std::string_view text, Delimiters delimiters, Dialect dialect)
      : scanner_(text, delimiters), dialect_(dialect) {}

  Syntax file() {
    take();
    take();
    syntax_.body = nodes();
    if (token_.kind != TokenKind::kEnd)
      throw Mistake(fmt::format("unexpected {{{{{}}}}}", token_.text));
    for (const auto& [name, line] : used_templates_) {
      blamed_line_ = line;
      if (!syntax_.defined.contains(name))
        throw Mistake(fmt::format("template {} not defined.{}", quote(name),
                                  did_you_mean(name, keys_of(syntax_.defined))));
    }
    return std::move(syntax_);
  }

  // The scanner is two tokens ahead, so a mistake of its own may be on a later line.
  [[nodiscard]] int blamed_line() const { return is_scanning_ ? scanner_.line() : blamed_line_; }

 private:
  class Nesting {
   public:
    explicit Nesting(int& depth) : depth_(depth) {
      if (++depth_ > kMaxDepth)
        throw Mistake(fmt::format("it exceeds the nesting limit of {}", kMaxDepth));
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  Token take() {
    if (++tokens_ > kMaxTokens)
      throw Mistake(fmt::format("it exceeds the limit of {} tokens", kMaxTokens));
    is_scanning_ = true;
    Token taken = std::exchange(token_, std::exchange(next_, scanner_.next()));
    is_scanning_ = false;
    if (token_.kind != TokenKind::kText) blamed_line_ = token_.line;
    return taken;
  }

  [[nodiscard]] bool is(TokenKind kind, std::string_view text) const {
    return token_.kind == kind && token_.text == text;
  }

  bool accept(TokenKind kind, std::string_view text) {
    if (!is(kind, text)) return false;
    take();
    return true;
  }

  Token expect(TokenKind kind, std::string_view context) {
    if (token_.kind != kind)
      throw Mistake(fmt::format("unexpected {} in {}", quote(token_.text), context));
    return take();
  }

  // Stops at the text's end, or with `end` or `else` as the token.
  std::vector<Node> nodes() {
    std::vector<Node> all;
    while (token_.kind != TokenKind::kEnd) {
      if (Token first = take(); first.kind == TokenKind::kText) {
        all.push_back({Node::Kind::kText, first.line, std::move(first.text)});
      } else if (is(TokenKind::kWord, "end") || is(TokenKind::kWord, "else")) {
        break;
      } else if (accept(TokenKind::kWord, "define")) {
        const std::string name = template_name();
        expect(TokenKind::kClose, "define");
        if (depth_ > 0) throw Mistake("define is allowed only at the top level");
        define(name);
      } else {
        all.push_back(action());
      }
    }
    return all;
  }

  void expect_end(std::string_view keyword, int opened_at) {
    if (token_.kind == TokenKind::kEnd) {
      blamed_line_ = opened_at;
      throw Mistake(fmt::format("this {} has no {{{{end}}}}", keyword));
    }
    if (!accept(TokenKind::kWord, "end")) throw Mistake("expected {{end}}; found {{else}}");
    expect(TokenKind::kClose, "end");
  }

  std::string template_name() {
    if (token_.literal.kind() != Value::Kind::kString)
      throw Mistake("a template's name must be in quotes");
    return short_name(take().literal.string());
  }

  void define(const std::string& name) {
    const Nesting nesting(depth_);
    const int line = blamed_line_;
    Strings outer_variables = std::exchange(variables_, {"$"});
    const int outer_loops = std::exchange(loops_, 0);
    std::vector<Node> body = nodes();
    expect_end("define", line);
    variables_ = std::move(outer_variables);
    loops_ = outer_loops;
    if (!syntax_.defined.emplace(name, std::move(body)).second)
      throw Mistake(fmt::format("multiple definition of template {}", quote(name)));
  }

  Node action() {
    using enum Node::Kind;
    Node node{.kind = kAction, .line = blamed_line_};
    const std::string word = token_.kind == TokenKind::kWord ? token_.text : "";
    if (word == "if" || word == "with" || word == "range") return control(take().text);
    if (word == "break" || word == "continue") {
      if (loops_ == 0) throw Mistake(word + " is allowed only inside range");
      node.kind = take().text == "break" ? kBreak : kContinue;
    } else if (word == "template" || word == "block") {
      take();
      node.kind = kTemplate;
      node.text = template_name();
      used_templates_.emplace(node.text, node.line);
      if (word == "block" || token_.kind != TokenKind::kClose) node.pipeline = pipeline(word);
    } else {
      node.pipeline = pipeline("command");
    }
    expect(TokenKind::kClose, "an action");
    if (word == "block") define(node.text);
    return node;
  }

  Node control(const std::string& keyword) {
    static const std::map<std::string, Node::Kind> kKinds{
        {"if", Node::Kind::kIf}, {"with", Node::Kind::kWith}, {"range", Node::Kind::kRange}};
    const Nesting nesting(depth_);
    const std::size_t known = variables_.size();
    const int loop = keyword == "range" ? 1 : 0;
    Node node{.kind = kKinds.at(keyword), .line = blamed_line_};
    node.pipeline = pipeline(keyword);
    expect(TokenKind::kClose, keyword);
    const std::size_t declared = variables_.size();
    loops_ += loop;
    node.body = nodes();
    loops_ -= loop;
    variables_.resize(declared);
    const bool has_else = accept(TokenKind::kWord, "else");
    if (has_else && loop == 0 && accept(TokenKind::kWord, keyword)) {  // The two share one `end`.
      node.otherwise.push_back(control(keyword));
    } else {
      if (has_else) expect(TokenKind::kClose, "else");
      if (has_else) node.otherwise = nodes();
      expect_end(keyword, node.line);
    }
    variables_.resize(known);
    return node;
  }

  void require_variable(const std::string& name) const {
    if (std::ranges::find(variables_, name) == variables_.end())
      throw Mistake(
          fmt::format("undefined variable {}.{}", quote(name), did_you_mean(name, variables_)));
  }

  void declarations(Pipeline& result, std::string_view context) {
    if (token_.kind != TokenKind::kVariable || next_.kind != TokenKind::kMark ||
        !contains(":= ,", next_.text))
      return;
    result.variables.push_back(take().text);
    if (context == "range" && accept(TokenKind::kMark, ","))
      result.variables.push_back(expect(TokenKind::kVariable, context).text);
    result.declares = accept(TokenKind::kMark, ":=");
    if (!result.declares && !accept(TokenKind::kMark, "="))
      throw Mistake(fmt::format("too many declarations in {}", context));
  }

  Pipeline pipeline(std::string_view context) {
    Pipeline result;
    declarations(result, context);
    do {
      result.commands.push_back(command(context, !result.commands.empty()));
    } while (accept(TokenKind::kMark, "|"));
    for (const std::string& name : result.variables) {
      if (result.declares) {
        variables_.push_back(short_name(name));
      } else {
        require_variable(name);
      }
    }
    if (variables_.size() > kMaxVariables)
      throw Mistake(fmt::format("it exceeds the limit of {} variables", kMaxVariables));
    return result;
  }

  std::vector<Operand> command(std::string_view context, bool is_piped) {
    std::vector<Operand> operands;
    while (token_.kind != TokenKind::kClose && !is(TokenKind::kMark, "|") &&
           !is(TokenKind::kMark, ")")) {
      if (!operands.empty() && !token_.follows_space)
        throw Mistake(fmt::format("unexpected {} in operand", quote(token_.text)));
      operands.push_back(operand());
    }
    if (operands.empty()) throw Mistake(fmt::format("missing value for {}", context));
    const std::size_t arguments = operands.size() - (is_piped ? 0 : 1);
    if (operands[0].kind != Operand::Kind::kFunction && operands[0].fields.empty() && arguments > 0)
      throw Mistake("can't give an argument to what is not a function");
    for (const Operand& each : operands) {
      if (each.kind == Operand::Kind::kFunction)
        check_call(each.name, *each.function,
                   &each == operands.data() && each.fields.empty() ? arguments : 0);
    }
    return operands;
  }

  Operand operand() {
    Operand result = term();
    while (token_.kind == TokenKind::kField && !token_.follows_space && !token_.text.empty())
      result.fields.push_back(take().text);
    return result;
  }

  Operand term() {
    using enum Operand::Kind;
    if (token_.kind == TokenKind::kVariable) require_variable(token_.text);
    const Function* function = token_.kind == TokenKind::kWord && !is_constant(token_.text)
                                   ? &find_function(token_.text, dialect_)
                                   : nullptr;
    if (function != nullptr && function->is_volatile) syntax_.is_volatile = true;
    Token token = take();
    if (token.kind == TokenKind::kLiteral) return {kLiteral, std::move(token.literal)};
    if (token.kind == TokenKind::kVariable) return {.kind = kVariable, .name = token.text};
    if (token.kind == TokenKind::kField)
      return {.kind = kDot, .fields = token.text.empty() ? Strings{} : Strings{token.text}};
    if (token.text == "nil") return {};
    if (is_constant(token.text)) return {kLiteral, token.text == "true"};
    if (function != nullptr) return {.kind = kFunction, .name = token.text, .function = function};
    if (token.text != "(")
      throw Mistake(fmt::format("unexpected {} in operand", quote(token.text)));
    const Nesting nesting(depth_);
    Operand result{.kind = kPipeline};
    result.inner = std::make_shared<const Pipeline>(pipeline("parenthesized pipeline"));
    if (!accept(TokenKind::kMark, ")")) throw Mistake("unclosed left paren");
    return result;
  }

  static bool is_constant(std::string_view word) {
    return word == "true" || word == "false" || word == "nil";
  }

  Scanner scanner_;
  Dialect dialect_;
  Token token_;
  Token next_;
  Syntax syntax_;
  Strings variables_{"$"};
  std::map<std::string, int> used_templates_;
  int blamed_line_ = 1;
  bool is_scanning_ = false;
  int tokens_ = 0;
  int depth_ = 0;
  int loops_ = 0;
};

}  // namespace

Result<Template> Template::parse(std::string_view text, Delimiters delimiters, Dialect dialect) {
  if (delimiters.left.empty() || delimiters.right.empty())
    return invalid("line 1: a delimiter is empty");
  if (std::max(delimiters.left.size(), delimiters.right.size()) > kMaxDelimiter)
    return invalid("line 1: a delimiter exceeds the limit of {} bytes", kMaxDelimiter);
  Parser parser(text, delimiters, dialect);
  try {
    return Template(std::make_shared<const Syntax>(parser.file()));
  } catch (const Mistake& mistake) {
    return invalid("line {}: {}", parser.blamed_line(), mistake.what());
  }
}

bool Template::is_volatile() const { return syntax_->is_volatile; }

}  // namespace drover::gotemplate
