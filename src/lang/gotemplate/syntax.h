#pragma once

#include <optional>

#include "base/text.h"
#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

struct Function;
struct Pipeline;

struct Operand {
  enum class Kind : std::uint8_t { kLiteral, kDot, kVariable, kFunction, kPipeline };
  Kind kind = Kind::kLiteral;
  Value literal{};
  std::string name{};
  std::shared_ptr<const Pipeline> inner{};  // The one in parentheses.
  Strings fields{};  // As in `$x.A.B`. The last may be a method that takes arguments.
  const Function* function = nullptr;
};

// `$a, $b := f x | g y`. Each command's result is the last argument of the next.
struct Pipeline {
  Strings variables;
  bool declares = true;  // With `:=`, not `=`.
  std::vector<std::vector<Operand>> commands;
};

struct Node {
  enum class Kind : std::uint8_t {
    kText,
    kAction,
    kIf,
    kWith,
    kRange,
    kTemplate,
    kBreak,
    kContinue
  };
  Kind kind = Kind::kText;
  int line = 0;
  std::string text{};  // Or a template's name.
  Pipeline pipeline{};
  std::vector<Node> body{};
  std::vector<Node> otherwise{};
};

struct Syntax {
  std::vector<Node> body;
  std::map<std::string, std::vector<Node>, std::less<>> defined;
  bool is_volatile = false;
};

}  // namespace drover::gotemplate
