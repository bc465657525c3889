#include <algorithm>

#include "base/check.h"
#include "lang/gotemplate/functions.h"
#include "lang/gotemplate/syntax.h"

namespace drover::gotemplate {
namespace {

// Blocks, parentheses and calls all take stack, so one limit covers their sum.
constexpr int kMaxFrames = 5 * kMaxDepth;

class Renderer {
 public:
  Renderer(const Syntax& syntax, const Template::Inputs& inputs)
      : syntax_(syntax), inputs_(inputs), context_(inputs) {}

  std::string render(const std::vector<Node>& body, const Value& dot) {
    if (++calls_ > kMaxDepth)
      throw Mistake(fmt::format("templates call each other past the limit of {}", kMaxDepth));
    std::string outer_output = std::exchange(output_, "");
    auto outer_variables = std::exchange(variables_, {{"$", dot}});
    run(body, dot);
    variables_ = std::move(outer_variables);
    --calls_;
    return std::exchange(output_, std::move(outer_output));
  }

  [[nodiscard]] int line() const { return line_; }

 private:
  enum class Flow : std::uint8_t { kOn, kBreak, kContinue };

  void enter() {
    if (++frames_ > kMaxFrames)
      throw Mistake(fmt::format("it exceeds the nesting limit of {}", kMaxFrames));
  }

  void write(std::string_view text) {
    context_.charge(text.size());
    require_size(output_.size() + text.size());
    output_ += text;
  }

  void print(const Value& value) {
    if (value.kind() >= Value::Kind::kList) context_.charge(value.weight());
    const bool is_absent = value.kind() == Value::Kind::kNil && !value.traits().is_nil;
    write(is_absent ? "<no value>" : value.text());
  }

  // Variables that are declared in it end with it.
  Flow run(const std::vector<Node>& body, const Value& dot) {
    enter();
    const std::size_t known = variables_.size();
    Flow flow = Flow::kOn;
    for (auto node = body.begin(); node != body.end() && flow == Flow::kOn; ++node) {
      line_ = node->line;
      const std::size_t before = variables_.size();
      flow = run(*node, dot);
      if (node->kind != Node::Kind::kAction) variables_.resize(before);
    }
    variables_.resize(known);
    --frames_;
    return flow;
  }

  Flow run(const Node& node, const Value& dot) {
    using enum Node::Kind;
    switch (node.kind) {
      case kText: write(node.text); return Flow::kOn;
      case kAction: {
        const Value value = evaluate(node.pipeline, dot);
        if (node.pipeline.variables.empty()) print(value);
        return Flow::kOn;
      }
      case kIf:
      case kWith: {
        const Value value = evaluate(node.pipeline, dot);
        return value.is_true() ? run(node.body, node.kind == kWith ? value : dot)
                               : run(node.otherwise, dot);
      }
      case kRange: return range(node, dot);
      case kTemplate:
        write(render(syntax_.defined.at(node.text), evaluate(node.pipeline, dot)));
        return Flow::kOn;
      case kBreak: return Flow::kBreak;
      case kContinue: return Flow::kContinue;
    }
    UNREACHABLE();
  }

  Flow range(const Node& node, const Value& dot) {
    const Value all = evaluate(node.pipeline, dot);
    const Strings& names = node.pipeline.variables;
    bool has_run = false;
    const auto turn = [&](const Value& key, const Value& item) {
      context_.charge();
      has_run = true;
      if (names.size() == 2) variable(names[0]) = key;
      if (!names.empty()) variable(names.back()) = item;
      return run(node.body, item) != Flow::kBreak;
    };
    if (all.kind() == Value::Kind::kInt && names.size() < 2) {
      for (std::int64_t i = 0; i < all.integer() && turn(i, i);) ++i;
    } else if (all.kind() == Value::Kind::kList) {
      for (std::int64_t i = 0; i < std::ssize(all.list()) && turn(i, all.list()[i]);) ++i;
    } else if (all.kind() == Value::Kind::kMap) {
      context_.charge(all.map().size() * kBytesPerStep);
      // The body may change the map, so the loop runs over a copy.
      for (const auto& [key, item] : Value::Map(all.map())) {
        const bool is_number = all.traits().has_integer_keys;
        if (!turn(is_number ? Value(parse_integer<std::int64_t>(key).value_or(0)) : key, item))
          break;
      }
    } else if (all.kind() != Value::Kind::kNil) {
      throw Mistake(fmt::format("range can't iterate over {}", all.type_name()));
    }
    return has_run ? Flow::kOn : run(node.otherwise, dot);
  }

  // One that `and` or `or` never came to declare is not there.
  Value& variable(std::string_view name) {
    context_.charge(variables_.size());
    const auto found =
        std::ranges::find(variables_.rbegin(), variables_.rend(), name, &Variable::first);
    if (found == variables_.rend())
      throw Mistake(fmt::format("undefined variable {}", quote(name)));
    return found->second;
  }

  Value evaluate(const Pipeline& pipeline, const Value& dot) {
    enter();
    std::optional<Value> value;
    for (const std::vector<Operand>& command : pipeline.commands)
      value = evaluate(command, dot, value);
    for (const std::string& name : pipeline.variables) {
      if (pipeline.declares) variables_.emplace_back(name, Value());
      variable(name) = *value;
    }
    --frames_;
    return value.value_or(Value());
  }

  // The first is the operand, and the rest are its arguments.
  Value evaluate(std::span<const Operand> command, const Value& dot,
                 const std::optional<Value>& piped = {}) {
    context_.charge();
    const Operand& operand = command[0];
    if (operand.fields.empty()) return base_of(command, dot, piped);
    Value value = base_of(command.first(1), dot, {});
    for (const std::string& name : std::span(operand.fields).first(operand.fields.size() - 1))
      value = member_of(value, name, {});
    return member_of(value, operand.fields.back(), arguments_of(command, dot, piped));
  }

  Value::List arguments_of(std::span<const Operand> command, const Value& dot,
                           const std::optional<Value>& piped) {
    Value::List arguments;
    for (std::size_t i = 1; i < command.size(); ++i)
      arguments.push_back(evaluate(command.subspan(i, 1), dot));
    if (piped) arguments.push_back(*piped);
    return arguments;
  }

  Value base_of(std::span<const Operand> command, const Value& dot,
                const std::optional<Value>& piped) {
    const Operand& operand = command[0];
    switch (operand.kind) {
      case Operand::Kind::kLiteral: return operand.literal;
      case Operand::Kind::kDot: return dot;
      case Operand::Kind::kVariable: return variable(operand.name);
      case Operand::Kind::kPipeline: return evaluate(*operand.inner, dot);
      case Operand::Kind::kFunction: break;
    }
    if (operand.name != "and" && operand.name != "or")
      return call(operand.name, *operand.function, arguments_of(command, dot, piped));
    Value last;
    for (std::size_t i = 1; i < command.size(); ++i) {
      last = evaluate(command.subspan(i, 1), dot);
      if (last.is_true() == (operand.name == "or")) return last;
    }
    return piped.value_or(last);
  }

  // A method, a struct's field or a map's entry.
  Value member_of(const Value& owner, const std::string& name, Arguments arguments) {
    context_.charge(name.size());
    for (const Value& argument : arguments) context_.charge(argument.weight());
    const bool is_struct = owner.kind() == Kind::kStruct;
    const Methods& methods = is_struct ? owner.record().methods : owner.traits().methods;
    if (std::optional<Value> result = methods ? methods(name, arguments) : std::nullopt) {
      if (result->kind() != Kind::kMap) context_.charge(shallow_weight(*result));
      return *std::move(result);
    }
    if (!arguments.empty())
      throw Mistake(fmt::format("{} is not a method but has arguments", name));
    if (is_struct) {
      for (const auto& [key, field] : owner.record().fields) {
        if (key == name) return field;
      }
      if (name == "String" && owner.record().text) return *owner.record().text;
    }
    const bool is_absent = owner.kind() != Kind::kMap || !owner.map().contains(name);
    if (is_absent && (owner.traits().has_fixed_keys ||
                      (owner.kind() != Kind::kMap &&
                       (owner.kind() != Kind::kNil || !owner.traits().type.empty()))))
      throw Mistake(fmt::format("can't evaluate field {} in type {}", name, owner.type_name()));
    if (is_absent && inputs_.refuses_missing_keys)
      throw Mistake(fmt::format("map has no entry for key {}", quote(name)));
    return owner.kind() == Kind::kMap ? owner.at(name) : Value();
  }

  Value call(const std::string& name, const Function& function, Arguments arguments) {
    if (inputs_.denies && inputs_.denies(name))
      throw Mistake(fmt::format(
          "error calling {}: function is disabled by the client's function_denylist", name));
    if (name == "executeTemplate") {
      context_.charge(arguments[0].weight());
      const std::vector<Node>* body = lookup(syntax_.defined, arguments[0].string());
      if (body == nullptr)
        throw Mistake(fmt::format("template {} not defined", quote(arguments[0].string())));
      return render(*body, arguments.size() > 1 ? arguments[1] : Value());
    }
    for (const Value& argument : arguments.subspan(function.is_shallow ? 1 : 0))
      context_.charge(argument.weight());
    Value result;
    try {
      if (function.is_query) {
        result = query(name, arguments);
      } else {
        result = function.call != nullptr ? function.call(arguments)
                                          : function.call_with_context(arguments, context_);
      }
    } catch (const Mistake& mistake) {
      throw Mistake(fmt::format("error calling {}: {}", name, mistake.what()));
    }
    if (!function.is_shallow) context_.charge(result.weight());
    if (result.kind() == Value::Kind::kString) require_size(result.string().size());
    return result;
  }

  [[nodiscard]] Value query(std::string_view function, Arguments arguments) const {
    if (!inputs_.query) throw Mistake("there is no server to ask");
    Result<Value> value = inputs_.query(function, arguments);
    if (!value) throw Mistake(value.error().message);
    return *std::move(value);
  }

  using Variable = std::pair<std::string_view, Value>;

  const Syntax& syntax_;
  const Template::Inputs& inputs_;
  Context context_;
  std::vector<Variable> variables_;
  std::string output_;

  int frames_ = 0;
  int calls_ = 0;
  int line_ = 1;
};

}  // namespace

Result<std::string> Template::render(const Inputs& inputs) const {
  Renderer renderer(*syntax_, inputs);
  try {
    return renderer.render(syntax_->body, inputs.dot);
  } catch (const Mistake& mistake) {
    return invalid("line {}: {}", renderer.line(), mistake.what());
  }
}

}  // namespace drover::gotemplate
