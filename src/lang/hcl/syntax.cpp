#include "lang/hcl/syntax.h"

#include <fmt/core.h>

#include <algorithm>

namespace drover::hcl {

const Expression* Body::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &found->expression;
}

void Body::allow_only(const Strings& attribute_names, const Strings& block_types) const {
  const auto has = [](const Strings& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
  };
  const auto closest = [&](const std::string& name, const Strings& own, const Strings& other) {
    const std::string hint = did_you_mean(name, own);
    return hint.empty() ? did_you_mean(name, other) : hint;
  };
  for (const auto& [name, range, expression] : attributes) {
    if (has(attribute_names, name)) continue;
    const std::string hint = has(block_types, name)
                                 ? fmt::format(" Did you mean a block, `{} {{ ... }}`?", name)
                                 : closest(name, attribute_names, block_types);
    throw Diagnostic(range, fmt::format("Unsupported argument {}.{}", quote(name), hint));
  }
  for (const Block& block : blocks) {
    if (has(block_types, block.type)) continue;
    const std::string hint = has(attribute_names, block.type)
                                 ? fmt::format(" Did you mean an argument, `{} = ...`?", block.type)
                                 : closest(block.type, block_types, attribute_names);
    throw Diagnostic(block.range,
                     fmt::format("Unsupported block type {}.{}", quote(block.type), hint));
  }
}

}  // namespace drover::hcl
