#pragma once

#include <re2/re2.h>

#include <functional>
#include <string>
#include <string_view>

namespace drover {

// Each may throw, to give the work up.
struct ReplaceGuards {
  std::function<void(std::size_t size)> on_growth;        // Of the result.
  std::function<void(std::size_t unread)> on_match = {};  // How much its search could have read.
};

// As Go does it: with $1, ${1} or $name for a group, and $$ for a dollar.
std::string replace_matches(const RE2& pattern, const std::string& text,
                            std::string_view replacement, const ReplaceGuards& guards);

}  // namespace drover
