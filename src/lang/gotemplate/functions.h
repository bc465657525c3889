#pragma once

#include <span>

#include "base/text.h"
#include "lang/gotemplate/template.h"
#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

using Arguments = std::span<const Value>;

class Budget {
 public:
  // One step, and more for these bytes. Throws a Mistake past the limit.
  void charge(std::size_t bytes = 0);

 private:
  std::size_t steps_ = 0;
};

// Depends on its arguments alone, and throws a Mistake.
struct Function {
  static constexpr std::size_t kAny = -1;

  std::size_t least;
  std::size_t most;
  Value (*call)(Arguments);                        // With neither, the renderer runs it itself.
  Value (*metered)(Arguments, Budget&) = nullptr;  // If its work can outgrow its arguments.
  bool is_query = false;
};
using Functions = std::map<std::string, Function, std::less<>>;

// These two throw a Mistake that says what is wrong.
const Function& find_function(std::string_view name);
void check_call(std::string_view name, std::size_t arguments);
// For before a large value is made.
void require_size(std::size_t bytes);
// For a text that is about to be taken apart.
std::string_view small(std::string_view text);

Functions builtin_functions();
Functions string_functions();
Functions number_functions();
Functions encoding_functions();

std::string go_printf(std::string_view format, Arguments arguments);

}  // namespace drover::gotemplate
