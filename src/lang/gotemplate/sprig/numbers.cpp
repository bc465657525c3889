#include <mpfr.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

// Whole numbers wrap around, as in Go.
template <class Operation>
Value fold_integers(Arguments args) {
  std::uint64_t result = args.empty() ? 0 : loose_integer(args[0]);
  for (std::size_t i = 1; i < args.size(); ++i)
    result = Operation()(result, static_cast<std::uint64_t>(loose_integer(args[i])));
  return Value::of_int64(static_cast<std::int64_t>(result));
}

// consul-template's function takes its divisor first.
Value with_divisor_first(std::string_view function, Arguments args) {
  return find_function(function, Dialect::kTask)
      .call(std::array<Value, 2>{loose_integer(args[1]), loose_integer(args[0])});
}

// Sprig computes in decimal, so that 0.1 and 0.2 make 0.3. With this many bits, the nearest float
// is the same.
class Decimal {
 public:
  explicit Decimal(const Value& value) {
    mpfr_init2(number_, 512);
    mpfr_set_str(number_, shortest_text(loose_float(value), 21).c_str(), 10, MPFR_RNDN);
  }
  Decimal(const Decimal&) = delete;
  Decimal& operator=(const Decimal&) = delete;
  ~Decimal() { mpfr_clear(number_); }

  mpfr_ptr get() { return number_; }

 private:
  mpfr_t number_;
};

using DecimalOperation = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

Value fold_decimals(Arguments args, DecimalOperation operate) {
  constexpr double kPlacesOfQuotient = 1e16;
  Decimal result(args.empty() ? Value() : args[0]);
  for (std::size_t i = 1; i < args.size(); ++i) {
    Decimal next(args[i]);
    if (operate == mpfr_div && loose_float(args[i]) == 0) throw Mistake("decimal division by 0");
    operate(result.get(), result.get(), next.get(), MPFR_RNDN);
    if (operate != mpfr_div) continue;
    mpfr_mul_d(result.get(), result.get(), kPlacesOfQuotient, MPFR_RNDN);
    mpfr_round(result.get(), result.get());
    mpfr_div_d(result.get(), result.get(), kPlacesOfQuotient, MPFR_RNDN);
  }
  const double number = mpfr_get_d(result.get(), MPFR_RNDN);
  return std::abs(number) < 1e-100 ? 0.0 : number;  // That is what is left of 0.3 - 0.1 - 0.2.
}

Value rounded(Arguments args) {
  const double scale = std::pow(10.0, static_cast<double>(args[1].integer()));
  const double scaled = loose_float(args[0]) * scale;
  const bool goes_up = scaled - std::trunc(scaled) >= (args.size() > 2 ? args[2].number() : 0.5);
  return (goes_up ? std::ceil(scaled) : std::floor(scaled)) / scale;
}

Value::List counted(std::int64_t from, std::int64_t stop, std::int64_t step) {
  Value::List numbers;
  for (std::int64_t i = from; step != 0 && (step > 0 ? i < stop : i > stop);) {
    if (numbers.size() == kMaxSteps / 2)
      throw Mistake(fmt::format("it exceeds the limit of {} turns", numbers.size()));
    numbers.emplace_back(i);
    if (__builtin_add_overflow(i, step, &i)) break;
  }
  return numbers;
}

Value count_until(Arguments args) {
  return Value(counted(0, args[0].integer(), args[0].integer() < 0 ? -1 : 1)).with({"[]int"});
}

Value count_in_steps(Arguments args) {
  return Value(counted(args[0].integer(), args[1].integer(), args[2].integer())).with({"[]int"});
}

// END, or START END, or START STEP END, as for the seq command.
Value sequence(Arguments args) {
  if (args.empty() || args.size() > 3) return std::string();
  const std::int64_t from = args.size() > 1 ? args[0].integer() : 1;
  const std::int64_t way = args.back().integer() < from ? -1 : 1;
  const auto stop =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(args.back().integer()) + way);
  return joined(loose_strings(counted(from, stop, args.size() == 3 ? args[1].integer() : way)),
                " ");
}

Value random_integer(Arguments args) {
  if (args[1].integer() <= args[0].integer()) throw Mistake("the range is empty");
  const auto least = static_cast<std::uint64_t>(args[0].integer());
  return static_cast<std::int64_t>(least + random_below(args[1].integer() - least));
}

Value read_in_base(const std::string& text, int base) {
  return parse_integer<std::int64_t>(text.substr(text.starts_with('+') ? 1 : 0), base).value_or(0);
}

Value largest(Arguments args) {
  return Value::of_int64(loose_integer(std::ranges::max(args, {}, loose_integer)));
}
Value smallest(Arguments args) {
  return Value::of_int64(loose_integer(std::ranges::min(args, {}, loose_integer)));
}

}  // namespace

Functions sprig_number_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {
      {"atoi", {1, 1, [](Arguments a) { return read_in_base(a[0].string(), 10); }}},
      {"toDecimal", {1, 1, [](Arguments a) { return read_in_base(a[0].text(), 8); }}},
      {"int", {1, 1, [](Arguments a) -> Value { return loose_integer(a[0]); }}},
      {"int64", {1, 1, [](Arguments a) { return Value::of_int64(loose_integer(a[0])); }}},
      {"float64", {1, 1, [](Arguments a) -> Value { return loose_float(a[0]); }}},
      {"add", {0, kAny, fold_integers<std::plus<>>}},
      {"add1",
       {1, 1,
        [](Arguments a) { return fold_integers<std::plus<>>(std::array{a[0], Value(true)}); }}},
      {"sub", {2, 2, fold_integers<std::minus<>>}},
      {"mul", {1, kAny, fold_integers<std::multiplies<>>}},
      {"div", {2, 2, [](Arguments a) { return with_divisor_first("divide", a); }}},
      {"mod", {2, 2, [](Arguments a) { return with_divisor_first("modulo", a); }}},
      {"max", {1, kAny, largest}},
      {"biggest", {1, kAny, largest}},
      {"min", {1, kAny, smallest}},
      {"maxf",
       {1, kAny,
        [](Arguments a) -> Value { return loose_float(std::ranges::max(a, {}, loose_float)); }}},
      {"minf",
       {1, kAny,
        [](Arguments a) -> Value { return loose_float(std::ranges::min(a, {}, loose_float)); }}},
      {"addf", {0, kAny, [](Arguments a) { return fold_decimals(a, mpfr_add); }}},
      {"add1f",
       {1, 1, [](Arguments a) { return fold_decimals(std::array{a[0], Value(1.0)}, mpfr_add); }}},
      {"subf", {1, kAny, [](Arguments a) { return fold_decimals(a, mpfr_sub); }}},
      {"mulf", {1, kAny, [](Arguments a) { return fold_decimals(a, mpfr_mul); }}},
      {"divf", {1, kAny, [](Arguments a) { return fold_decimals(a, mpfr_div); }}},
      {"ceil", {1, 1, [](Arguments a) -> Value { return std::ceil(loose_float(a[0])); }}},
      {"floor", {1, 1, [](Arguments a) -> Value { return std::floor(loose_float(a[0])); }}},
      {"round", {2, 3, rounded}},
      {"until", {1, 1, count_until}},
      {"untilStep", {3, 3, count_in_steps}},
      {"seq", {0, kAny, sequence}},
      {"randInt", ever_changing({2, 2, random_integer})}};
}

}  // namespace drover::gotemplate
