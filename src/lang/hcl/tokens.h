#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace drover::hcl {

struct Token {
  enum class Kind : std::uint8_t {
    kName,
    kNumber,
    kMark,  // An operator, a bracket or a separator.
    kNewline,
    kComment,    // One that runs to the line's end holds its line break.
    kOpenQuote,  // Or the first line of a heredoc.
    kText,
    kCloseQuote,    // Or a heredoc's closing word.
    kOpenSequence,  // `${` or `%{`.
    kCloseSequence,
  };

  Kind kind = Kind::kMark;
  std::string_view text;
};

// All of a file but the spaces and tabs between its tokens. The parser needs no such list, but a
// formatter does. Requires: the text parses.
std::vector<Token> tokens_of(std::string_view text);

}  // namespace drover::hcl
