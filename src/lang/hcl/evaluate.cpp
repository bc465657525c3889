#include "lang/hcl/evaluate.h"

#include <fmt/core.h>

#include "base/check.h"
#include "lang/hcl/types.h"

namespace drover::hcl {
namespace {

constexpr std::string_view kSplatItem = "*";  // No variable can have this name.

Value eval(const Expression& expression, const Scope& scope);

// Like blame(), but LimitExceeded travels on, past try() and can().
auto located(const Range& range, std::string_view what, auto use) {
  try {
    return use();
  } catch (const BadValue& error) {
    throw Diagnostic(range, fmt::format("{}: {}.", what, error.what()));
  }
}

std::optional<Value> attempt(const Expression& expression, const Scope& scope) {
  constexpr std::size_t kStepsToThrow = 50;
  try {
    return eval(expression, scope);
  } catch (const Diagnostic&) {
    scope.budget->spend(kStepsToThrow * (expression.height + 1U));
    return std::nullopt;
  }
}

// Whether this is a variable that is not in scope, followed only by literal keys.
bool is_unknown_reference(const Expression& expression, const Scope& scope) {
  const Expression* step = &expression;
  while (step->form == Form::kAttribute ||
         (step->form == Form::kIndex && step->operands[1].form == Form::kLiteral)) {
    step = step->operands.data();
  }
  return step->form == Form::kVariable && scope.find(step->name) == nullptr;
}

std::string as_written(const Range& range) {
  const std::string_view text = range.source->text;
  const std::string_view head = text.substr(0, range.begin);
  const std::size_t open = head.find_last_not_of(' ');
  const std::size_t close = text.find_first_not_of(' ', range.end);
  if (head.substr(0, open + 1).ends_with("${") && close != std::string::npos &&
      text[close] == '}') {
    return std::string(text.substr(open - 1, close - open + 2));
  }
  return fmt::format("${{{}}}", range.text());
}

Value variable(const Expression& expression, const Scope& scope) {
  if (const Value* value = scope.find(expression.name)) return *value;
  throw Diagnostic(expression.range,
                   fmt::format("Unknown variable {}. Text needs quotes.", quote(expression.name)));
}

Value element(const Value& subject, const Value& key) {
  if (subject.has_fields()) {
    const std::string name = key.string();
    if (const Value* field = lookup(subject.fields(), name)) return *field;
    throw BadValue(fmt::format("there is no attribute named {}", quote(name)));
  }
  if (subject.kind() != Kind::kList && subject.kind() != Kind::kTuple) {
    throw BadValue(fmt::format("a {} value has no elements to pick", name_of(subject.kind())));
  }
  const std::int64_t index = key.integer();
  if (index >= 0 && index < std::ssize(subject.items())) return subject.items()[index];
  throw BadValue(fmt::format("index {} is outside a list of {}", index, subject.items().size()));
}

Value attribute(const Expression& expression, const Scope& scope) {
  const Value subject = eval(expression.operands[0], scope);
  if (const Value* field = lookup(subject.fields(), expression.name)) return *field;
  scope.budget->spend(10 * subject.fields().size());
  throw Diagnostic(expression.range,
                   fmt::format("{} has no attribute {}.{}",
                               quote(expression.operands[0].range.text()), quote(expression.name),
                               did_you_mean(expression.name, keys_of(subject.fields()))));
}

Value splat(const Expression& expression, const Scope& scope) {
  const Value subject = eval(expression.operands[0], scope);
  Value::Items items;
  if (!subject.is_null()) items = subject.has_items() ? subject.items() : Value::Items{subject};
  Scope inner = scope.child();
  for (Value& item : items) {
    inner.variables[std::string(kSplatItem)] = item;
    item = eval(expression.operands[1], inner);
  }
  const bool uniform = subject.kind() == Kind::kList || subject.kind() == Kind::kSet;
  return {std::move(items), uniform ? Kind::kList : Kind::kTuple};
}

// try(), can() and convert() work on expressions, where other functions work on values.
std::optional<Value> call_special(const Expression& call, const Scope& scope) {
  const std::vector<Expression>& arguments = call.operands;
  if (call.name == "can") {
    if (arguments.size() != 1) throw BadValue("can() takes one argument");
    return attempt(arguments[0], scope).has_value();
  }
  if (call.name == "convert") {
    if (arguments.size() != 2) throw BadValue("convert() takes a value and a type");
    const Value value = eval(arguments[0], scope);
    scope.budget->spend_on(value);
    return convert(value, read_type(arguments[1]));
  }
  if (call.name != "try") return std::nullopt;
  for (const Expression& argument : arguments) {
    if (std::optional<Value> value = attempt(argument, scope)) return value;
  }
  throw BadValue("no argument of try() succeeded");
}

Value::Items eval_each(const std::vector<Expression>& expressions, const Scope& scope) {
  Value::Items values;
  values.reserve(expressions.size());
  for (const Expression& expression : expressions) values.push_back(eval(expression, scope));
  return values;
}

Value call(const Expression& expression, const Scope& scope) {
  if (scope.functions == nullptr) throw BadValue("functions may not be called here");
  if (std::optional<Value> result = call_special(expression, scope)) return *result;
  const Function* function = lookup(*scope.functions, expression.name);
  if (function == nullptr) {
    scope.budget->spend(10 * scope.functions->size());
    throw Diagnostic(expression.range,
                     fmt::format("Call to unknown function {}.{}", quote(expression.name),
                                 did_you_mean(expression.name, keys_of(*scope.functions))));
  }
  Value::Items arguments = eval_each(expression.operands, scope);
  if (expression.ellipsis) {
    const Value last = arguments.back();
    arguments.pop_back();
    arguments.insert(arguments.end(), last.items().begin(), last.items().end());
  }
  scope.budget->spend(function->steps);
  for (const Value& argument : arguments) scope.budget->spend_on(argument);
  return located(expression.range, fmt::format("Error in {}()", expression.name), [&] {
    if (arguments.size() < function->fewest) throw BadValue("not enough arguments");
    if (arguments.size() > function->most) throw BadValue("too many arguments");
    Value result = function->call(arguments);
    scope.budget->spend_on(result);
    return result;
  });
}

Value binary(const Expression& expression, const Scope& scope) {
  const std::string& op = expression.name;
  const Value left = eval(expression.operands[0], scope);
  const Value right = eval(expression.operands[1], scope);
  scope.budget->spend_on(left);
  if (op == "==") return left == right;
  if (op == "!=") return left != right;
  if (op == "&&" || op == "||") {
    const bool a = left.boolean();
    const bool b = right.boolean();
    return op == "&&" ? a && b : a || b;
  }
  const Number a = left.number();
  const Number b = right.number();
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "/") return a / b;
  if (op == "%") return a % b;
  if (op == "<") return a < b;
  if (op == ">") return a > b;
  return op == "<=" ? a <= b : a >= b;
}

// The branch not taken may fail, but if it has a value, that value's type shapes the result.
Value conditional(const Expression& expression, const Scope& scope) {
  const bool holds = eval(expression.operands[0], scope).boolean();
  Value chosen = eval(expression.operands[holds ? 1 : 2], scope);
  const std::optional<Value> other = attempt(expression.operands[holds ? 2 : 1], scope);
  if (!other) return chosen;
  scope.budget->spend_on(chosen);
  scope.budget->spend_on(*other);
  const std::optional<Type> type = unify({type_of(chosen), type_of(*other)});
  if (!type) throw BadValue("the two results of a conditional must have consistent types");
  return convert(chosen, *type);
}

std::string eval_text(const Expression& expression, const Scope& scope) {
  const Value value = eval(expression, scope);
  scope.budget->spend_on(value);
  return located(expression.range, "Invalid text", [&] { return value.string(); });
}

Value loop(const Expression& expression, const Scope& scope) {
  const std::vector<Expression>& operands = expression.operands;
  const Value collection = eval(operands[0], scope);
  scope.budget->spend_on(collection);
  Value::Items items;
  std::map<std::string, Value::Items> groups;
  Scope inner = scope.child();
  for (const auto& [key, value] : collection.entries()) {
    inner.variables[expression.key_name] = key;
    inner.variables[expression.name] = value;
    if (!eval(operands[1], inner).boolean()) continue;
    const bool keyed = expression.form == Form::kForObject;
    Value::Items& target = keyed ? groups[eval_text(operands[3], inner)] : items;
    target.push_back(eval(operands[2], inner));
  }
  if (expression.form == Form::kForTuple) return items;
  Value::Fields fields;
  for (auto& [key, group] : groups) {
    if (!expression.ellipsis && group.size() > 1) {
      throw BadValue(fmt::format("the key {} comes twice; add ... to group values", quote(key)));
    }
    fields[key] = expression.ellipsis ? Value(std::move(group)) : group[0];
  }
  return fields;
}

Value object(const Expression& expression, const Scope& scope) {
  Value::Fields fields;
  for (std::size_t i = 0; i < expression.operands.size(); i += 2) {
    fields[eval_text(expression.operands[i], scope)] = eval(expression.operands[i + 1], scope);
  }
  return fields;
}

Value interpolate(const Expression& expression, const Scope& scope) {
  std::string text;
  for (const Expression& part : expression.operands) text += eval_text(part, scope);
  return text;
}

Value join_items(const Expression& expression, const Scope& scope) {
  const Value parts = eval(expression.operands[0], scope);
  scope.budget->spend_on(parts);
  std::string text;
  for (const Value& part : parts.items()) text += part.string();
  return text;
}

Value dispatch(const Expression& expression, const Scope& scope) {
  const auto operand = [&](std::size_t i) { return eval(expression.operands[i], scope); };
  switch (expression.form) {
    case Form::kLiteral: return expression.value;
    case Form::kVariable: return variable(expression, scope);
    case Form::kParentheses: return operand(0);
    case Form::kTemplate: return interpolate(expression, scope);
    case Form::kJoin: return join_items(expression, scope);
    case Form::kTuple: return eval_each(expression.operands, scope);
    case Form::kObject: return object(expression, scope);
    case Form::kAttribute: return attribute(expression, scope);
    case Form::kIndex: return element(operand(0), operand(1));
    case Form::kSplat: return splat(expression, scope);
    case Form::kSplatItem: return *scope.find(kSplatItem);
    case Form::kCall: return call(expression, scope);
    case Form::kUnary:
      return expression.name == "!" ? Value(!operand(0).boolean()) : Value(-operand(0).number());
    case Form::kBinary: return binary(expression, scope);
    case Form::kConditional: return conditional(expression, scope);
    case Form::kForTuple:
    case Form::kForObject: return loop(expression, scope);
  }
  UNREACHABLE();
}

Value eval(const Expression& expression, const Scope& scope) {
  scope.budget->spend(1);
  if (scope.keeps_unknown && is_unknown_reference(expression, scope)) {
    Value text = as_written(expression.range);
    scope.budget->spend_on(text);
    return text;
  }
  return located(expression.range, "Invalid expression",
                 [&] { return dispatch(expression, scope); });
}

}  // namespace

void Budget::spend(std::size_t steps) {
  spent_ += steps;
  if (spent_ <= kMaxSteps) return;
  throw LimitExceeded(fmt::format("the file's expressions take over {} steps of work", kMaxSteps));
}

const Value* Scope::find(std::string_view name) const {
  if (const Value* value = lookup(variables, name)) return value;
  return parent == nullptr ? nullptr : parent->find(name);
}

Value evaluate(const Expression& expression, const Scope& scope) {
  return blame(expression.range, "Invalid expression", [&] {
    Value value = eval(expression, scope);
    scope.budget->spend_on(value);
    return value;
  });
}

}  // namespace drover::hcl
