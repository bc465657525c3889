#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace drover::hcl {

// A file's text, without byte-order mark or CRLF. Must outlive all that is parsed from it.
struct Source {
  Source(std::string file_name, std::string_view file_text);
  std::string name;
  std::string text;
};

struct Range {
  const Source* source = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::string_view text() const {
    return std::string_view(source->text).substr(begin, end - begin);
  }
};

// "file:line:column: error: message", then the source line with the range underlined.
std::string describe(const Range& range, std::string_view message);

// Parsing and evaluation are deeply recursive, so they report by exception. Their callers in
// formats/ turn these into Results.

// A mistake at a place in a file.
class Diagnostic : public std::runtime_error {
 public:
  Diagnostic(const Range& range, const std::string& message)
      : std::runtime_error(message), range_(range) {}
  [[nodiscard]] std::string render() const { return describe(range_, what()); }

 private:
  Range range_;
};

// A value that does not suit its use. The evaluator adds the place.
class BadValue : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Too much work or too large a value. Unlike other errors, try() and can() do not absorb it.
class LimitExceeded : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace drover::hcl
