#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace drover::hcl {

// HCL's number: binary floating point with 512 bits of precision. Whole numbers that fit in 64
// bits, which is nearly all of them, take a fast path. Arithmetic throws BadValue on a result
// that is infinite or beyond 1e1000.
class Number {
 public:
  Number(std::int64_t whole = 0) : whole_(whole) {}
  static std::optional<Number> parse(std::string_view text);
  static Number from_double(double value);

  [[nodiscard]] std::optional<std::int64_t> to_integer() const;
  [[nodiscard]] double to_double() const;
  // The shortest decimal that reads back as this number, with no exponent.
  [[nodiscard]] std::string text() const;
  // As printf's %f or %e, by `letter`, rounded from all its bits.
  [[nodiscard]] std::string rounded_text(char letter, int places) const;
  [[nodiscard]] Number floor() const;
  [[nodiscard]] Number ceil() const { return Number(0) - (Number(0) - *this).floor(); }

  Number operator-() const { return *this * -1; }
  Number operator+(const Number& other) const;
  Number operator-(const Number& other) const;
  Number operator*(const Number& other) const;
  Number operator/(const Number& other) const;
  Number operator%(const Number& other) const;
  std::strong_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const;

 private:
  struct Big;
  explicit Number(const Big& big);
  [[nodiscard]] Big widen() const;

  std::int64_t whole_ = 0;
  bool negative_zero_ = false;      // Only its text differs.
  std::shared_ptr<const Big> big_;  // Set only if `whole_` cannot hold the number.
};

}  // namespace drover::hcl
