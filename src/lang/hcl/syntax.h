#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.h"
#include "lang/hcl/source.h"
#include "lang/hcl/value.h"

namespace drover::hcl {

// Each form's comment lists its operands.
enum class Form : std::uint8_t {
  kLiteral,      // None; see `value`.
  kVariable,     // None; see `name`.
  kParentheses,  // Inner.
  kTemplate,     // Parts to join as text.
  kJoin,         // A sequence whose elements are joined as text: the result of %{ for }.
  kTuple,        // Elements.
  kObject,       // Key, value, key, value...
  kAttribute,    // Subject; see `name`.
  kIndex,        // Subject, key.
  kSplat,        // Subject, and what to compute from each kSplatItem.
  kSplatItem,    // None.
  kCall,         // Arguments; see `name` and `ellipsis`.
  kUnary,        // Operand; `name` is the operator.
  kBinary,       // Left, right; `name` is the operator.
  kConditional,  // Condition, then, else.
  kForTuple,     // Collection, condition, value; see `name` and `key_name`.
  kForObject,    // Collection, condition, value, key; also `ellipsis`.
};

struct Expression {
  Form form = Form::kLiteral;
  Range range;
  std::vector<Expression> operands{};
  std::string name{};
  std::string key_name{};
  Value value{};
  bool ellipsis = false;
  std::uint16_t height = 0;  // Of the tree below. The parser bounds it, and so all recursion.
};

struct Attribute {
  std::string name;
  Range range;  // Of the name.
  Expression expression;
};

struct Block;

struct Body {
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;

  [[nodiscard]] const Expression* find(std::string_view name) const;
  // Throws a Diagnostic for the first argument or block type that is not listed.
  void allow_only(const Strings& attribute_names, const Strings& block_types) const;
};

struct Block {
  std::string type;
  Strings labels;
  Range range;  // Of the type and labels.
  Body body;
};

}  // namespace drover::hcl
