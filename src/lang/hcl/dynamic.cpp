#include "lang/hcl/dynamic.h"

namespace drover::hcl {
namespace {

constexpr std::size_t kStepsPerBlock = 100;

std::string iterator_name(const Block& block) {
  const Expression* iterator = block.body.find("iterator");
  if (iterator == nullptr) return block.labels[0];
  if (iterator->form == Form::kVariable) return iterator->name;
  throw Diagnostic(iterator->range, "The iterator must be a name, without quotes.");
}

Strings labels_of(const Block& block, const Scope& scope) {
  Strings labels;
  const Expression* expression = block.body.find("labels");
  if (expression == nullptr) return labels;
  const Value list = evaluate(*expression, scope);
  blame(expression->range, "Invalid labels", [&] {
    for (const Value& label : list.items()) labels.push_back(label.string());
  });
  return labels;
}

void expand(const Block& block, const Scope& scope,
            const std::function<void(const Instance&)>& visit) {
  block.body.allow_only({"for_each", "iterator", "labels"}, {"content"});
  const Expression* for_each = block.body.find("for_each");
  if (block.labels.size() != 1 || for_each == nullptr || block.body.blocks.size() != 1) {
    throw Diagnostic(block.range,
                     "A dynamic block needs one label, for_each and one content block.");
  }
  const Value collection = evaluate(*for_each, scope);
  const auto entries = blame(for_each->range, "Invalid for_each", [&] {
    auto all = collection.entries();
    scope.budget->spend(all.size() * kStepsPerBlock);
    return all;
  });
  const std::string iterator = iterator_name(block);
  Scope inner = scope.child();
  for (const auto& [key, value] : entries) {
    blame(for_each->range, "Invalid for_each",
          [&] { inner.variables[iterator] = Value::Fields{{"key", key}, {"value", value}}; });
    visit(
        {block.labels[0], labels_of(block, inner), block.range, block.body.blocks[0].body, inner});
  }
}

}  // namespace

void for_each_block(const Body& body, const Scope& scope,
                    const std::function<void(const Instance&)>& visit) {
  for (const Block& block : body.blocks) {
    if (block.type == "dynamic") {
      expand(block, scope, visit);
    } else {
      blame(block.range, "Invalid block", [&] { scope.budget->spend(kStepsPerBlock); });
      visit({block.type, block.labels, block.range, block.body, scope});
    }
  }
}

}  // namespace drover::hcl
