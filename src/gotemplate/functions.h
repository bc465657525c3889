#pragma once

#include <span>

#include "base/text.h"
#include "gotemplate/template.h"
#include "gotemplate/value.h"

namespace drover::gotemplate {

using Arguments = std::span<const Value>;

// Depends on its arguments alone, and throws a Mistake.
struct Function {
  static constexpr std::size_t kAny = -1;

  std::size_t least;
  std::size_t most;
  Value (*call)(Arguments);  // Null for those that the renderer runs itself.
};
using Functions = std::map<std::string, Function, std::less<>>;

// These two throw a Mistake that says what is wrong.
const Function& find_function(std::string_view name);
void check_call(std::string_view name, std::size_t arguments);
// For before a large value is made.
void require_size(std::size_t bytes);

Functions builtin_functions();
Functions string_functions();
Functions number_functions();
Functions encoding_functions();

// format.cpp
std::string go_printf(std::string_view format, Arguments arguments);

}  // namespace drover::gotemplate
