#include "formats/job_variables.h"

#include <set>

#include "lang/hcl/parse.h"
#include "lang/hcl/types.h"

namespace drover::formats {
namespace {

using hcl::Diagnostic;
using hcl::Value;

// The variable's declared type, or else the type of its default if that is a primitive.
hcl::Type declared_type(const hcl::Body* body, const std::optional<Value>& fallback) {
  const hcl::Expression* type = body == nullptr ? nullptr : body->find("type");
  if (type != nullptr) return hcl::read_type(*type);
  return fallback && fallback->kind() <= hcl::Kind::kString ? hcl::Type{fallback->kind()}
                                                            : hcl::Type{};
}

void run_validation(const std::string& name, const hcl::Block& rule, const hcl::Scope& scope) {
  rule.body.allow_only({"condition", "error_message"}, {});
  const hcl::Expression* condition = rule.body.find("condition");
  const hcl::Expression* message = rule.body.find("error_message");
  if (condition == nullptr || message == nullptr) {
    throw Diagnostic(rule.range, "A validation block needs a condition and an error_message.");
  }
  hcl::blame(condition->range, "Invalid validation", [&] {
    if (hcl::evaluate(*condition, scope).boolean()) return;
    throw Diagnostic(condition->range, fmt::format("Invalid value for variable {}: {}", quote(name),
                                                   hcl::evaluate(*message, scope).string()));
  });
}

// The names that follow `local.` in an expression.
void find_locals(const hcl::Expression& expression, std::set<std::string>& names) {
  for (const hcl::Expression& operand : expression.operands) find_locals(operand, names);
  if (expression.operands.empty()) return;
  const hcl::Expression& subject = expression.operands[0];
  if (subject.form != hcl::Form::kVariable || subject.name != "local") return;
  if (expression.form == hcl::Form::kAttribute) names.insert(expression.name);
  if (expression.form == hcl::Form::kIndex &&
      expression.operands[1].value.kind() == hcl::Kind::kString) {
    names.insert(expression.operands[1].value.string());
  }
}

// Locals may refer to each other in any order, so each is evaluated after those that it uses.
class Locals {
 public:
  Locals(const hcl::Body& file, const hcl::Scope& scope) : scope_(scope) {
    for (const hcl::Block& block : file.blocks) {
      if (block.type != "locals") continue;
      if (!block.body.blocks.empty())
        throw Diagnostic(block.body.blocks[0].range, "Locals are arguments: write NAME = VALUE.");
      for (const hcl::Attribute& local : block.body.attributes) definitions_[local.name] = &local;
    }
  }

  Value::Fields evaluate_all() {
    for (const auto& definition : definitions_) resolve(*definition.second, 0);
    return std::move(values_);
  }

 private:
  const Value& resolve(const hcl::Attribute& local, int depth) {
    if (const Value* known = lookup(values_, local.name)) return *known;
    if (depth > hcl::kMaxNesting) {
      throw Diagnostic(local.range, fmt::format("This local refers to itself, or exceeds the limit "
                                                "of {} locals in a chain.",
                                                hcl::kMaxNesting));
    }
    std::set<std::string> names;
    find_locals(local.expression, names);
    Value::Fields used;
    for (const std::string& name : names) {
      if (const auto* other = lookup(definitions_, name)) used[name] = resolve(**other, depth + 1);
    }
    hcl::Scope inner = scope_.child();
    inner.variables["local"] = std::move(used);
    return values_[local.name] = hcl::evaluate(local.expression, inner);
  }

  const hcl::Scope& scope_;
  std::map<std::string, const hcl::Attribute*> definitions_;
  Value::Fields values_;
};

}  // namespace

void JobVariables::declare(const std::string& name, Variable variable) {
  const hcl::Range range = variable.range;
  if (variables_.emplace(name, std::move(variable)).second) return;
  throw Diagnostic(range, fmt::format("The variable {} is already declared.", quote(name)));
}

void JobVariables::declare_all(const hcl::Body& file, const hcl::Scope& constants) {
  for (const hcl::Block& block : file.blocks) {
    if (block.type == "variables") {
      for (const auto& [name, range, expression] : block.body.attributes) {
        declare(name, {range, nullptr, hcl::evaluate(expression, constants)});
      }
    } else if (block.type == "variable") {
      if (block.labels.size() != 1)
        throw Diagnostic(block.range, "A variable takes one label, its name.");
      block.body.allow_only({"type", "default", "description"}, {"validation"});
      Variable variable{block.range, &block.body, {}};
      if (const hcl::Expression* fallback = block.body.find("default")) {
        variable.value = hcl::evaluate(*fallback, constants);
      }
      declare(block.labels[0], std::move(variable));
    }
  }
}

// Text from a flag or the environment is a string, unless the variable is a collection.
void JobVariables::assign_text(const std::string& name, const std::string& text,
                               const hcl::Scope& constants) {
  Variable& variable = variables_.at(name);
  const bool structured = declared_type(variable.body, variable.value).kind > hcl::Kind::kString ||
                          (variable.value && variable.value->kind() > hcl::Kind::kString);
  if (!structured) {
    variable.value = text;
    return;
  }
  const hcl::Source& source = sources_.emplace_back(fmt::format("<value for var.{}>", name), text);
  variable.value = hcl::evaluate(hcl::parse_expression(source), constants);
}

// The environment yields to files, and files yield to flags.
void JobVariables::assign_inputs(const JobInputs& inputs, const hcl::Scope& constants) {
  const auto undeclared = [&](const std::string& name) {
    return fmt::format("Undefined variable {}: the job does not declare it.{}", quote(name),
                       did_you_mean(name, keys_of(variables_)));
  };
  for (const auto& [name, text] : inputs.environment) {
    if (variables_.contains(name)) assign_text(name, text, constants);
  }
  for (const auto& [file_name, text] : inputs.variable_files) {
    const hcl::Body file = hcl::parse_file(sources_.emplace_back(file_name, text));
    if (!file.blocks.empty())
      throw Diagnostic(file.blocks[0].range, "A variable file holds only NAME = VALUE lines.");
    for (const auto& [name, range, expression] : file.attributes) {
      // One file often serves several jobs, so it may name variables that this one lacks.
      if (Variable* variable = lookup(variables_, name))
        variable->value = hcl::evaluate(expression, constants);
    }
  }
  for (const auto& [name, text] : inputs.variables) {
    if (!variables_.contains(name)) throw hcl::BadValue(undeclared(name));
    assign_text(name, text, constants);
  }
}

void JobVariables::define(const hcl::Body& file, const JobInputs& inputs, hcl::Scope& scope) {
  const hcl::Scope constants{scope.budget, scope.functions};
  declare_all(file, constants);
  std::map<std::string, hcl::Type> types;
  for (const auto& [name, variable] : variables_)
    types[name] = declared_type(variable.body, variable.value);
  assign_inputs(inputs, constants);

  Value::Fields values;
  for (const auto& [name, variable] : variables_) {
    const std::optional<Value>& value = variable.value;
    if (!value) {
      throw Diagnostic(variable.range,
                       fmt::format("Unset variable {}: give it a default, or set it with -var, "
                                   "-var-file or NOMAD_VAR_{}.",
                                   quote(name), name));
    }
    values[name] = hcl::blame(variable.range, "Invalid value for variable " + quote(name),
                              [&] { return hcl::convert(*value, types[name]); });
  }
  scope.variables["var"] = std::move(values);
  for (const auto& [name, variable] : variables_) {
    if (variable.body == nullptr) continue;
    for (const hcl::Block& rule : variable.body->blocks) run_validation(name, rule, scope);
  }
  Value locals = Locals(file, scope).evaluate_all();
  scope.variables["local"] = std::move(locals);
}

}  // namespace drover::formats
