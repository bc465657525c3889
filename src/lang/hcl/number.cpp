#include "lang/hcl/number.h"

#include <fmt/core.h>
#include <mpfr.h>

#include <cmath>

#include "base/check.h"
#include "base/text.h"
#include "lang/hcl/source.h"

namespace drover::hcl {

struct Number::Big {
  Big() { mpfr_init2(value, 512); }
  Big(const Big& other) : Big() { mpfr_set(value, other.value, MPFR_RNDN); }
  template <class Operation>
  Big(Operation operation, const Big& a, const Big& b) : Big() {
    operation(value, a.value, b.value, MPFR_RNDN);
  }
  Big& operator=(const Big&) = delete;
  ~Big() { mpfr_clear(value); }

  mpfr_t value{};
};

Number::Number(const Big& big) {
  constexpr mpfr_exp_t kLargestExponent = 3322;  // 2^3322 is about 1e1000.
  if (mpfr_integer_p(big.value) != 0 && mpfr_fits_slong_p(big.value, MPFR_RNDN) != 0) {
    whole_ = mpfr_get_si(big.value, MPFR_RNDN);
    negative_zero_ = whole_ == 0 && mpfr_signbit(big.value) != 0;
    return;
  }
  if (mpfr_number_p(big.value) == 0 || std::abs(mpfr_get_exp(big.value)) > kLargestExponent) {
    throw BadValue("the result is not a finite number between 1e-1000 and 1e1000");
  }
  big_ = std::make_shared<const Big>(big);
}

Number::Big Number::widen() const {
  if (big_) return *big_;
  Big big;
  mpfr_set_si(big.value, whole_, MPFR_RNDN);
  return big;
}

std::optional<Number> Number::parse(std::string_view text) {
  constexpr std::size_t kLongest = 2000;
  if (const auto whole = parse_integer<std::int64_t>(text)) return Number(*whole);
  if (text.size() > kLongest || text.find_first_not_of("0123456789.eE+-") != std::string::npos) {
    return std::nullopt;
  }
  Big big;
  if (mpfr_set_str(big.value, std::string(text).c_str(), 10, MPFR_RNDN) != 0) return std::nullopt;
  return Number(big);
}

Number Number::from_double(double value) {
  const std::optional<Number> number = parse(fmt::format("{}", value));
  if (!number) throw BadValue("the result is not a finite number");
  return *number;
}

std::optional<std::int64_t> Number::to_integer() const {
  return big_ ? std::nullopt : std::optional(whole_);
}

double Number::to_double() const { return mpfr_get_d(widen().value, MPFR_RNDN); }

std::string Number::rounded_text(char letter, int places) const {
  char* text = nullptr;
  CHECK(mpfr_asprintf(&text, letter == 'f' ? "%.*Rf" : "%.*Re", places, widen().value) >= 0);
  return std::unique_ptr<char, void (*)(char*)>(text, mpfr_free_str).get();
}

std::string Number::text() const {
  if (!big_) return negative_zero_ ? "-0" : std::to_string(whole_);
  if (*this < 0) return "-" + (-*this).text();
  mpfr_exp_t point = 0;
  const auto first_digits = [&](std::size_t count) {
    std::string digits(count + 8, '\0');
    mpfr_get_str(digits.data(), &point, 10, count, big_->value, MPFR_RNDN);
    return digits.substr(0, count);
  };
  std::size_t too_few = 0;
  std::size_t enough = 156;
  while (enough - too_few > 1) {
    const std::size_t middle = (too_few + enough) / 2;
    const std::string digits = first_digits(middle);
    Big reread;
    mpfr_set_str(reread.value, fmt::format("0.{}e{}", digits, point).c_str(), 10, MPFR_RNDN);
    (mpfr_equal_p(reread.value, big_->value) != 0 ? enough : too_few) = middle;
  }
  std::string digits = first_digits(enough);
  if (point <= 0) return "0." + std::string(-point, '0') + digits;
  if (point >= std::ssize(digits)) return digits + std::string(point - std::ssize(digits), '0');
  return digits.insert(point, ".");
}

Number Number::floor() const {
  Big big = widen();
  mpfr_rint(big.value, big.value, MPFR_RNDD);
  return Number(big);
}

Number Number::operator+(const Number& other) const {
  std::int64_t sum = 0;
  if (!big_ && !other.big_ && !__builtin_add_overflow(whole_, other.whole_, &sum)) return sum;
  return Number(Big(mpfr_add, widen(), other.widen()));
}

Number Number::operator-(const Number& other) const {
  return Number(Big(mpfr_sub, widen(), other.widen()));
}

Number Number::operator*(const Number& other) const {
  return Number(Big(mpfr_mul, widen(), other.widen()));
}

Number Number::operator/(const Number& other) const {
  if (other == 0) throw BadValue("division by zero");
  return Number(Big(mpfr_div, widen(), other.widen()));
}

Number Number::operator%(const Number& other) const {
  if (other == 0) return *this;
  const Number quotient = *this / other;
  return *this - other * (quotient < 0 ? quotient.ceil() : quotient.floor());
}

std::strong_ordering Number::operator<=>(const Number& other) const {
  if (!big_ && !other.big_) return whole_ <=> other.whole_;
  return mpfr_cmp(widen().value, other.widen().value) <=> 0;
}

bool Number::operator==(const Number& other) const { return std::is_eq(*this <=> other); }

}  // namespace drover::hcl
