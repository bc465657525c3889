// The functions that read a task's environment, the time, and its node's addresses.
#include "lang/gotemplate/addresses.h"
#include "lang/gotemplate/functions.h"
#include "lang/gotemplate/times.h"

namespace drover::gotemplate {

namespace {

std::optional<std::string> variable_named(const Value& name, const Context& context) {
  return context.inputs().environment(name.string());
}

Value required_variable(Arguments args, Context& context) {
  std::string value = variable_named(args[0], context).value_or("");
  if (value.empty())
    throw Mistake(
        fmt::format("required environment variable {} is empty", quote(args[0].string())));
  return value;
}

Value timestamp(Arguments args, Context& context) {
  const Time now = time_at(context.inputs().now);
  if (args.empty()) return format_time(now, kRfc3339);
  return args[0].string() == "unix" ? std::to_string(now.seconds)
                                    : format_time(now, args[0].string());
}

Value address(Arguments args, Context& context) {
  Strings words(args.size());
  std::ranges::transform(args, words.begin(), &Value::string);
  if (!context.inputs().interfaces) throw Mistake("there is no machine to ask");
  context.charge(kMaxSteps * kBytesPerStep / 200);
  const Result<std::string> text =
      fill_in_address("{{ " + join(words, " ") + " }}", context.inputs().interfaces());
  if (!text) throw Mistake(text.error().message);
  return *text;
}

}  // namespace

Functions surroundings_functions() {
  return {{"env",
           {1, 1,
            [](Arguments a, Context& c) -> Value { return variable_named(a[0], c).value_or(""); }}},
          {"envOrDefault",
           {2, 2,
            [](Arguments a, Context& c) -> Value {
              return variable_named(a[0], c).value_or(a[1].string());
            }}},
          {"mustEnv", {1, 1, required_variable}},
          {"timestamp", ever_changing({0, 1, timestamp})},
          {"sockaddr", {0, Function::kAny, address}}};
}

}  // namespace drover::gotemplate
