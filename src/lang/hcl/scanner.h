#pragma once

#include <optional>

#include "lang/hcl/parse.h"

namespace drover::hcl {

// The parser's position in a file. HCL's tokens depend on their context, so there is no token
// stream: the parser asks for what may come next.
class Scanner {
 public:
  // Brackets nest, and each kind decides whether a newline inside it ends anything.
  class Nested {
   public:
    Nested(Scanner& scanner, bool skip_newlines);
    explicit Nested(Scanner& scanner) : Nested(scanner, scanner.skip_newlines_) {}
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested();

   private:
    Scanner& scanner_;
    bool outer_skips_newlines_;
  };

  Scanner(const Source& source, Dialect dialect);

  [[nodiscard]] bool legacy() const { return dialect_ == Dialect::kLegacy; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  void move_to(std::size_t offset) { offset_ = offset; }
  void advance(std::size_t count) { offset_ += count; }
  [[nodiscard]] std::string_view rest() const;
  [[nodiscard]] Range since(std::size_t begin) const { return {&source_, begin, offset_}; }

  // These look past blanks and comments. Only a match moves the position.
  [[nodiscard]] std::size_t next_token() const;
  [[nodiscard]] std::string_view peek() const;
  bool accept(std::string_view token);
  bool accept_keyword(std::string_view word);
  std::optional<std::string> accept_name();
  void expect(std::string_view token, std::string_view purpose);
  std::string expect_name(std::string_view what);
  void skip_blank_lines();

  // Throws a Diagnostic at the next token.
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  // A node that ends at the current position.
  template <class... Operands>
  Expression node(Form form, std::size_t begin, Operands... operands) {
    std::vector<Expression> list;
    (list.push_back(std::move(operands)), ...);
    return node(form, begin, std::move(list));
  }
  Expression node(Form form, std::size_t begin, std::vector<Expression> operands);
  Expression literal(std::size_t begin, Value value);
  void count_node();

 private:
  const Source& source_;
  Dialect dialect_;
  std::size_t offset_ = 0;
  std::size_t nodes_ = 0;
  int depth_ = 0;
  bool skip_newlines_ = false;
};

// The length of the identifier that begins `text`, or 0.
std::size_t name_length(std::string_view text);

// The grammar's mutually recursive parts.
Expression parse_expression(Scanner& in);
Expression parse_quoted(Scanner& in);
Expression parse_heredoc(Scanner& in);
// Reads `KEY, VALUE in COLLECTION` into a kForTuple that still lacks its other operands.
Expression parse_for_clause(Scanner& in, std::size_t begin);

}  // namespace drover::hcl
