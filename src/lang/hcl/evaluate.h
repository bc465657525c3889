#pragma once

#include <functional>
#include <span>

#include "lang/hcl/syntax.h"

namespace drover::hcl {

using Arguments = std::span<const Value>;

struct Function {
  static constexpr std::size_t kAnyNumber = -1;
  std::size_t fewest;  // Arguments.
  std::size_t most;
  std::function<Value(Arguments)> call;  // Throws BadValue.
  std::size_t steps = 1;                 // For a function that is slow whatever its input.
};
using Functions = std::map<std::string, Function, std::less<>>;

// Bounds the work done for one file. A step is one operation, or 16 bytes that one handles.
class Budget {
 public:
  static constexpr std::size_t kMaxSteps = 2'000'000;
  void spend(std::size_t steps);
  void spend_on(const Value& value) { spend(value.size() / kElementSize); }

 private:
  std::size_t spent_ = 0;
};

// The names that an expression may use. A scope must not outlive its parent.
struct Scope {
  Budget* budget;
  const Functions* functions = nullptr;
  // Whether a reference to an unknown variable stays as the text `${reference}`.
  bool keeps_unknown = false;
  const Scope* parent = nullptr;
  Value::Fields variables{};

  [[nodiscard]] Scope child() const { return {budget, functions, keeps_unknown, this}; }
  [[nodiscard]] const Value* find(std::string_view name) const;
};

// Throws a Diagnostic.
Value evaluate(const Expression& expression, const Scope& scope);

// Runs `use`, and reports a value that it refuses as a Diagnostic at `range`.
auto blame(const Range& range, std::string_view what, auto use) {
  try {
    return use();
  } catch (const BadValue& error) {
    throw Diagnostic(range, std::string(what) + ": " + error.what() + ".");
  } catch (const LimitExceeded& error) {
    throw Diagnostic(range, std::string("Limit exceeded: ") + error.what() + ".");
  }
}

}  // namespace drover::hcl
