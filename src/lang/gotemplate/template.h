#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/interfaces.h"
#include "base/result.h"
#include "base/time.h"
#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

struct Syntax;

struct Delimiters {
  std::string_view left = "{{";
  std::string_view right = "}}";
};

constexpr std::size_t kMaxOutput = 16U << 20U;  // Of a whole template, and of any one value.
constexpr std::size_t kMaxSteps = 2'000'000;    // Each is an operand, a turn, or 64 bytes handled.
constexpr std::size_t kBytesPerStep = 64;
constexpr std::size_t kMaxInput = 1U << 20U;  // Of a function that takes a text apart.
constexpr int kMaxDepth = 100;                // Of blocks and parentheses; and of calls.

// Which functions a template may call, beside Go's own.
enum class Dialect : std::uint8_t {
  kTask,     // Those of consul-template and of sprig.
  kCommand,  // Those of sprig, for the command line's -t.
  kAddress,  // Those of go-sockaddr.
};

// A text in Go's template language. Each error begins with "line N".
class Template {
 public:
  struct Inputs {
    std::function<std::optional<std::string>(const std::string& name)> environment{};
    bool refuses_missing_keys = false;
    // Runs the functions that read services, variables and files.
    std::function<Result<Value>(std::string_view function, Arguments)> query{};
    Instant now{};
    std::function<InterfaceAddresses()> interfaces{};
    std::function<bool(std::string_view function)> denies{};
    Value dot{};
    std::size_t most_steps = kMaxSteps;
  };

  // Also refuses a function, a variable or a template that is not defined.
  static Result<Template> parse(std::string_view text, Delimiters delimiters = {},
                                Dialect dialect = Dialect::kTask);
  [[nodiscard]] Result<std::string> render(const Inputs& inputs) const;
  // Whether it calls a function of the time or of chance, so that no two renderings need be alike.
  [[nodiscard]] bool is_volatile() const;

 private:
  explicit Template(std::shared_ptr<const Syntax> syntax) : syntax_(std::move(syntax)) {}

  std::shared_ptr<const Syntax> syntax_;
};

}  // namespace drover::gotemplate
