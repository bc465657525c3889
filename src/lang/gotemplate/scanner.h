#pragma once

#include "lang/gotemplate/template.h"
#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

struct Token {
  enum class Kind : std::uint8_t {
    kText,  // Outside the delimiters, with its trimming done.
    kOpen,
    kClose,
    kWord,
    kVariable,
    kField,  // Without its dot; empty for the dot alone.
    kLiteral,
    kMark,  // One of | ( ) , = :=
    kEnd,
  };
  Kind kind = Kind::kEnd;
  std::string text{};
  Value literal{};
  bool follows_space = false;
  int line = 0;
};

// Throws a Mistake, which is on line().
class Scanner {
 public:
  Scanner(std::string_view text, Delimiters delimiters) : rest_(text), delimiters_(delimiters) {}

  Token next();
  [[nodiscard]] int line() const { return line_; }

 private:
  std::string_view take(std::size_t count);
  bool skip_space();
  [[nodiscard]] std::size_t size_of_opening() const;
  bool accept_closing();
  Token outside();
  Token inside();
  std::string_view take_name();
  Value quoted();
  Value number();

  std::string_view rest_;
  Delimiters delimiters_;
  int line_ = 1;
  bool is_inside_ = false;
};

}  // namespace drover::gotemplate
