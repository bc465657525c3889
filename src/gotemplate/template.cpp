#include "gotemplate/template.h"

#include <algorithm>

#include "base/text.h"

namespace drover::gotemplate {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

// Reads one action, from just past its left delimiter.
class ActionReader {
 public:
  ActionReader(std::string_view& rest, std::string_view right) : rest_(rest), right_(right) {}

  Result<Template::Part> action() {
    Template::Part part;
    if (accept("/*")) {
      const std::size_t end = rest_.find("*/");
      if (end == std::string::npos) return invalid("unclosed comment");
      rest_.remove_prefix(end + 2);
    } else {
      part = TRY(pipeline(0));
    }
    const bool trims = accept("-");
    if (!accept(right_)) return unexpected();
    if (trims) skip_space();
    return part;
  }

 private:
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[nodiscard]] std::string_view word() const {
    return rest_.substr(0, std::min(rest_.find_first_of(" \t\r\n\"`()|"), rest_.find(right_)));
  }

  bool accept_env() {
    skip_space();
    return word() == "env" && accept("env");
  }

  [[nodiscard]] Failure unexpected() const {
    if (rest_.empty()) return invalid("unclosed action");
    if (word().empty()) return invalid("unexpected {}", quote(rest_.substr(0, 1)));
    return invalid("{} is not supported yet: a template may use only text and the env function",
                   quote(word()));
  }

  Result<Template::Part> pipeline(int depth) {
    const bool looks_up = accept_env();
    Template::Part part = TRY(operand(depth));
    if (looks_up) ++part.lookups;
    for (; accept("|"); ++part.lookups) {
      if (!accept_env()) return unexpected();
    }
    return part;
  }

  Result<Template::Part> operand(int depth) {
    constexpr int kMaxDepth = 32;
    if (accept("\"")) return Template::Part{TRY(literal('"'))};
    if (accept("`")) return Template::Part{TRY(literal('`'))};
    if (!accept("(")) return unexpected();
    if (depth == kMaxDepth) return invalid("parentheses exceed the limit of {}", kMaxDepth);
    Template::Part inner = TRY(pipeline(depth + 1));
    if (!accept(")")) return unexpected();
    return inner;
  }

  Result<std::string> literal(char close) {
    constexpr std::string_view kLetters = "abfnrtv\\\"";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\\"";
    std::string text;
    for (; !rest_.empty() && rest_[0] != close; rest_.remove_prefix(1)) {
      if (close == '`' || rest_[0] != '\\' || rest_.size() < 2) {
        text += rest_[0];
        continue;
      }
      const std::size_t escape = kLetters.find(rest_[1]);
      if (escape == std::string::npos) return invalid("unsupported escape \\{}", rest_[1]);
      text += kMeanings[escape];
      rest_.remove_prefix(1);
    }
    if (rest_.empty()) return invalid("unterminated string");
    rest_.remove_prefix(1);
    return text;
  }

  std::string_view& rest_;
  std::string_view right_;
};

}  // namespace

Result<Template> Template::parse(std::string_view text, Delimiters delimiters) {
  Template result;
  std::string_view rest = text;
  for (std::size_t open = 0; (open = rest.find(delimiters.left)) != std::string::npos;) {
    std::string before(rest.substr(0, open));
    rest.remove_prefix(open + delimiters.left.size());
    const std::string_view passed = text.substr(0, text.size() - rest.size());
    if (rest.size() > 1 && rest[0] == '-' && contains(kSpace, rest.substr(1, 1))) {
      before.erase(before.find_last_not_of(kSpace) + 1);
      rest.remove_prefix(1);
    }
    result.parts_.push_back({std::move(before)});
    Result<Part> action = ActionReader(rest, delimiters.right).action();
    if (!action) {
      return invalid("line {}: {}", std::ranges::count(passed, '\n') + 1, action.error().message);
    }
    result.parts_.push_back(*std::move(action));
  }
  result.parts_.push_back({std::string(rest)});
  return result;
}

Result<std::string> Template::render(const Environment& environment) const {
  std::string output;
  for (const Part& part : parts_) {
    std::string text = part.text;
    for (int i = 0; i < part.lookups; ++i) text = environment(text);
    output += text;
    if (output.size() > kMaxOutput) {
      return invalid("the output exceeds the limit of {} MiB", kMaxOutput >> 20U);
    }
  }
  return output;
}

}  // namespace drover::gotemplate
