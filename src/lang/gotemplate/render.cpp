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
      : syntax_(syntax), inputs_(inputs) {}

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
    budget_.charge(text.size());
    require_size(output_.size() + text.size());
    output_ += text;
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
        if (node.pipeline.variables.empty())
          write(value.kind() == Value::Kind::kNil ? "<no value>" : value.text());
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
      budget_.charge();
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
      for (auto entry = all.map().begin();
           entry != all.map().end() && turn(entry->first, entry->second);)
        ++entry;
    } else if (all.kind() != Value::Kind::kNil) {
      throw Mistake(fmt::format("range can't iterate over {}", quote(all.text())));
    }
    return has_run ? Flow::kOn : run(node.otherwise, dot);
  }

  // One that `and` or `or` never came to declare is not there.
  Value& variable(std::string_view name) {
    budget_.charge(variables_.size());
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
    budget_.charge();
    Value value = base_of(command, dot, piped);
    for (const std::string& name : command[0].fields) value = field_of(value, name);
    return value;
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
    const bool stops_early = operand.name == "and" || operand.name == "or";
    Value::List arguments;
    for (std::size_t i = 1; i < command.size(); ++i) {
      arguments.push_back(evaluate(command.subspan(i, 1), dot));
      if (stops_early && arguments.back().is_true() == (operand.name == "or"))
        return arguments.back();
    }
    if (piped) arguments.push_back(*piped);
    return stops_early ? arguments.back() : call(operand.name, arguments);
  }

  Value field_of(const Value& owner, const std::string& name) {
    budget_.charge(name.size());
    if (const Value* method = owner.method(name)) return *method;
    if (owner.kind() != Value::Kind::kMap && owner.kind() != Value::Kind::kNil)
      throw Mistake(fmt::format("can't evaluate field {} in type {}", name, owner.type_name()));
    const Value* found = owner.kind() == Value::Kind::kMap ? lookup(owner.map(), name) : nullptr;
    if (found == nullptr && inputs_.refuses_missing_keys)
      throw Mistake(fmt::format("map has no entry for key {}", quote(name)));
    return found == nullptr ? Value() : *found;
  }

  Value call(const std::string& name, Arguments arguments) {
    if (name == "executeTemplate") {
      budget_.charge(arguments[0].weight());
      const std::vector<Node>* body = lookup(syntax_.defined, arguments[0].string());
      if (body == nullptr)
        throw Mistake(fmt::format("template {} not defined", quote(arguments[0].string())));
      return render(*body, arguments.size() > 1 ? arguments[1] : Value());
    }
    const bool only_looks = name == "index" || name == "len";  // However large the value is.
    for (const Value& argument : arguments.subspan(only_looks ? 1 : 0))
      budget_.charge(argument.weight());
    Value result;
    try {
      const Function& function = find_function(name);
      if (function.metered != nullptr) {
        result = function.metered(arguments, budget_);
      } else if (function.is_query) {
        result = query(name, arguments);
      } else {
        result = function.call == nullptr ? look_up(name, arguments) : function.call(arguments);
      }
    } catch (const Mistake& mistake) {
      throw Mistake(fmt::format("error calling {}: {}", name, mistake.what()));
    }
    if (!only_looks) budget_.charge(result.weight());
    if (result.kind() == Value::Kind::kString) require_size(result.string().size());
    return result;
  }

  [[nodiscard]] Value query(std::string_view function, Arguments arguments) const {
    if (!inputs_.query) throw Mistake("there is no server to ask");
    Result<Value> value = inputs_.query(function, arguments);
    if (!value) throw Mistake(value.error().message);
    return *std::move(value);
  }

  [[nodiscard]] Value look_up(std::string_view function, Arguments arguments) const {
    const std::optional<std::string> value = inputs_.environment(arguments[0].string());
    if (function == "mustEnv" && value.value_or("").empty())
      throw Mistake(
          fmt::format("required environment variable {} is empty", quote(arguments[0].string())));
    return value.value_or(arguments.size() > 1 ? arguments[1].string() : "");
  }

  using Variable = std::pair<std::string_view, Value>;

  const Syntax& syntax_;
  const Template::Inputs& inputs_;
  std::vector<Variable> variables_;
  std::string output_;
  Budget budget_;
  int frames_ = 0;
  int calls_ = 0;
  int line_ = 1;
};

}  // namespace

Result<std::string> Template::render(const Inputs& inputs) const {
  Renderer renderer(*syntax_, inputs);
  try {
    return renderer.render(syntax_->body, Value());
  } catch (const Mistake& mistake) {
    return invalid("line {}: {}", renderer.line(), mistake.what());
  }
}

}  // namespace drover::gotemplate
