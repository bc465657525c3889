#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

struct Syntax;

struct Delimiters {
  std::string_view left = "{{";
  std::string_view right = "}}";
};

constexpr std::size_t kMaxOutput = 16U << 20U;  // Of a whole template, and of any one value.
constexpr std::size_t kMaxSteps = 2'000'000;    // Each is an operand, a turn, or 64 bytes handled.
constexpr std::size_t kMaxInput = 1U << 20U;    // Of a function that takes a text apart.
constexpr int kMaxDepth = 100;                  // Of blocks and parentheses; and of calls.

// A text in Go's template language, with consul-template's helper functions. Each error begins with
// "line N".
class Template {
 public:
  struct Inputs {
    std::function<std::optional<std::string>(const std::string& name)> environment;
    bool refuses_missing_keys = false;
    // Runs the functions that read services and variables.
    std::function<Result<Value>(std::string_view function, std::span<const Value>)> query{};
  };

  // Also refuses a function, a variable or a template that is not defined.
  static Result<Template> parse(std::string_view text, Delimiters delimiters = {});
  [[nodiscard]] Result<std::string> render(const Inputs& inputs) const;

 private:
  explicit Template(std::shared_ptr<const Syntax> syntax) : syntax_(std::move(syntax)) {}

  std::shared_ptr<const Syntax> syntax_;
};

}  // namespace drover::gotemplate
