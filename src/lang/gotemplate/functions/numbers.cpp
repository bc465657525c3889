// The number that is acted on comes last, so `subtract 2 5` is 3.

#include <cmath>

#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {
namespace {

bool are_whole(Arguments args) {
  return args[0].kind() == Value::Kind::kInt && args[1].kind() == Value::Kind::kInt;
}

// Whole numbers wrap around, as in Go.
template <class Operation>
Value arithmetic(Arguments args) {
  if (!are_whole(args)) return Operation()(args[1].number(), args[0].number());
  return Value::of_int64(
      static_cast<std::int64_t>(Operation()(static_cast<std::uint64_t>(args[1].integer()),
                                            static_cast<std::uint64_t>(args[0].integer()))));
}

std::int64_t divisor_of(Arguments args) {
  if (args[0].integer() == 0) throw Mistake("integer divide by zero");
  return args[0].integer();
}

// Dividing the least number by -1 would trap.
Value divide(Arguments args) {
  if (!are_whole(args)) return args[1].number() / args[0].number();
  return divisor_of(args) == -1 ? arithmetic<std::multiplies<>>(args)
                                : Value(args[1].integer() / args[0].integer());
}

Value modulo(Arguments args) {
  return divisor_of(args) == -1 ? 0 : args[1].integer() % args[0].integer();
}

template <class Order>
Value extreme(Arguments args) {
  const bool is_first = are_whole(args) ? Order()(args[0].integer(), args[1].integer())
                                        : Order()(args[0].number(), args[1].number());
  return args[is_first ? 0 : 1];
}

// An empty text reads as zero, so that a variable may be unset.
template <class T>
T parsed(const std::string& text, const std::optional<T>& number) {
  if (!number && !text.empty()) throw Mistake(fmt::format("{} is not such a number", quote(text)));
  return number.value_or(0);
}

Value parse_signed(Arguments args) {
  const std::string& text = args[0].string();
  return Value::of_int64(
      parsed(text, parse_integer<std::int64_t>(text.substr(text.starts_with('+') ? 1 : 0))));
}

// One that is too large to compute with can still be printed.
Value parse_unsigned(Arguments args) {
  const std::uint64_t number =
      parsed(args[0].string(), parse_integer<std::uint64_t>(args[0].string()));
  if (std::in_range<std::int64_t>(number)) return static_cast<std::int64_t>(number);
  return Struct{.type = "uint64", .text = std::to_string(number)};
}

Value parse_real(Arguments args) { return parsed(args[0].string(), parse_float(args[0].string())); }

Value parse_flag(Arguments args) {
  const std::optional<bool> flag = args[0].string().empty() ? false : parse_bool(args[0].string());
  if (!flag) throw Mistake(quote(args[0].string()) + " is neither true nor false");
  return *flag;
}

// `loop STOP` or `loop START STOP`.
Value loop(Arguments args) {
  const auto bound = [](const Value& value) {
    return value.kind() == Value::Kind::kString ? parse_signed({&value, 1}).integer()
                                                : value.integer();
  };
  Value::List numbers;
  const std::int64_t stop = bound(args.back());
  for (std::int64_t i = args.size() > 1 ? bound(args[0]) : 0; i < stop; ++i) {
    if (numbers.size() == kMaxSteps / 2)
      throw Mistake(fmt::format("it exceeds the limit of {} turns", numbers.size()));
    numbers.emplace_back(i);
  }
  return numbers;
}

}  // namespace

Functions number_functions() {
  return {{"add", {2, 2, arithmetic<std::plus<>>}},
          {"subtract", {2, 2, arithmetic<std::minus<>>}},
          {"multiply", {2, 2, arithmetic<std::multiplies<>>}},
          {"divide", {2, 2, divide}},
          {"modulo", {2, 2, modulo}},
          {"minimum", {2, 2, extreme<std::less<>>}},
          {"maximum", {2, 2, extreme<std::greater<>>}},
          {"parseInt", {1, 1, parse_signed}},
          {"parseUint", {1, 1, parse_unsigned}},
          {"parseFloat", {1, 1, parse_real}},
          {"parseBool", {1, 1, parse_flag}},
          {"loop", {1, 2, loop}}};
}

}  // namespace drover::gotemplate
