#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace drover::gotemplate {

struct Delimiters {
  std::string_view left = "{{";
  std::string_view right = "}}";
};

// The part of Go's template language that Drover runs: text, comments, trim markers, and
// pipelines of string literals and `env`. Parsing refuses all else by name.
class Template {
 public:
  using Environment = std::function<std::string(const std::string& name)>;
  static constexpr std::size_t kMaxOutput = 16U << 20U;

  // An error begins with "line N".
  static Result<Template> parse(std::string_view text, Delimiters delimiters = {});
  [[nodiscard]] Result<std::string> render(const Environment& environment) const;

  struct Part {
    std::string text;
    int lookups = 0;  // How many times `env` is applied to the text.
  };

 private:
  std::vector<Part> parts_;
};

}  // namespace drover::gotemplate
