#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

Value absolute(Arguments args) { return std::max(args[0].number(), -args[0].number()); }
Value ceiling(Arguments args) { return args[0].number().ceil(); }
Value floor(Arguments args) { return args[0].number().floor(); }
Value largest(Arguments args) { return std::ranges::max(args, {}, &Value::number).number(); }
Value smallest(Arguments args) { return std::ranges::min(args, {}, &Value::number).number(); }
Value signum(Arguments args) { return Number(std::clamp<std::int64_t>(args[0].integer(), -1, 1)); }

Value logarithm(Arguments args) {
  return Number::from_double(std::log(args[0].number().to_double()) /
                             std::log(args[1].number().to_double()));
}

Value power(Arguments args) {
  return Number::from_double(std::pow(args[0].number().to_double(), args[1].number().to_double()));
}

Value parse_int(Arguments args) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const std::int64_t base = args[1].integer();
  if (args[0].kind() != Kind::kString) throw BadValue("the first argument must be a string");
  if (base < 2 || base > std::ssize(kDigits)) throw BadValue("the base must be from 2 to 62");
  const std::string text = base <= 36 ? ascii_lower(args[0].string()) : args[0].string();
  const std::string digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.empty() || digits.size() > 512 ||
      digits.find_first_not_of(kDigits.substr(0, base)) != std::string::npos) {
    throw BadValue(fmt::format("{} is not a base {} integer", quote(text), base));
  }
  Number result;
  for (const char digit : digits) {
    result = result * base + static_cast<std::int64_t>(kDigits.find(digit));
  }
  return text.starts_with('-') ? -result : result;
}

Value range(Arguments args) {
  constexpr std::size_t kLongest = 1024;
  const Number first = args.size() == 1 ? 0 : args[0].number();
  const Number end = args[args.size() == 1 ? 0 : 1].number();
  const Number step = args.size() == 3 ? args[2].number() : Number(end < first ? -1 : 1);
  if (step == 0 || (step < 0 ? end > first : end < first)) {
    throw BadValue("the step must lead from the start towards the end");
  }
  Value::Items items;
  for (Number next = first; step < 0 ? next > end : next < end; next = next + step) {
    if (items.size() == kLongest) throw BadValue("a range has a limit of 1024 values");
    items.emplace_back(next);
  }
  return {std::move(items), Kind::kList};
}

}  // namespace

void add_number_functions(Functions& functions) {
  functions.insert({{"abs", {1, 1, absolute}},
                    {"ceil", {1, 1, ceiling}},
                    {"floor", {1, 1, floor}},
                    {"log", {2, 2, logarithm}},
                    {"max", {1, Function::kAnyNumber, largest}},
                    {"min", {1, Function::kAnyNumber, smallest}},
                    {"parseint", {2, 2, parse_int, 100}},
                    {"pow", {2, 2, power}},
                    {"range", {1, 3, range}},
                    {"signum", {1, 1, signum}}});
}

}  // namespace drover::hcl
