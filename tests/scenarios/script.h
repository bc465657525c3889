#pragma once

#include <functional>
#include <string>

namespace drover::testing {

// Takes one of README.md's commands, and returns the lines of all that followed from it.
using Interpreter = std::function<std::string(const std::string& command)>;

Interpreter new_world();

}  // namespace drover::testing
