#pragma once

#include <re2/re2.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace drover {

// Callbacks that limit the work of replace_matches(). Each may throw to abort it.
struct ReplaceGuards {
  std::function<void(std::size_t size)> on_growth;  // Gets the size of the result.
  // Gets the number of bytes that the search for this match could have read.
  std::function<void(std::size_t unread)> on_match = {};
};

// As Go does it: with $1, ${1} or $name for a group, and $$ for a dollar.
std::string replace_matches(const RE2& pattern, const std::string& text,
                            std::string_view replacement, const ReplaceGuards& guards);

// Compiles a pattern that a server will match against many texts. A large pattern is refused early,
// before it costs much time.
Result<std::shared_ptr<const RE2>> compile_bounded(const std::string& pattern);

// The most that matching a text of this size can take, in steps of about 10 ns.
inline std::size_t cost_of_match(const RE2& pattern, std::size_t size) {
  return static_cast<std::size_t>(std::max(pattern.ProgramSize(), 1)) * (size + 1);
}

}  // namespace drover
