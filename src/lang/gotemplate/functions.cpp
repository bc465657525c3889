#include "lang/gotemplate/functions.h"

#include <algorithm>

namespace drover::gotemplate {
namespace {

const Functions& all_functions() {
  static const Functions kAll = [] {
    Functions all{{"and", {1, Function::kAny, nullptr}},
                  {"or", {1, Function::kAny, nullptr}},
                  {"env", {1, 1, nullptr}},
                  {"mustEnv", {1, 1, nullptr}},
                  {"envOrDefault", {2, 2, nullptr}},
                  {"executeTemplate", {1, 2, nullptr}}};
    for (const auto& [name, least, most] :
         {std::tuple<const char*, std::size_t, std::size_t>("nomadService", 1, 3),
          {"nomadServices", 0, 0},
          {"service", 1, 2},
          {"services", 0, 0},
          {"nomadVar", 1, 1},
          {"nomadVarExists", 1, 1},
          {"nomadVarList", 0, 1},
          {"nomadVarListSafe", 0, 1},
          {"jobSetHosts", 0, 0},
          {"key", 1, 1},
          {"keyExists", 1, 1},
          {"keyOrDefault", 2, 2}})
      all[name] = {least, most, nullptr, nullptr, true};
    for (const auto part :
         {builtin_functions, string_functions, number_functions, encoding_functions})
      all.merge(part());
    return all;
  }();
  return kAll;
}

// Those of Nomad's that a job file may well have.
bool is_not_built(std::string_view name) {
  static const Strings kNames = split(
      "connect ls safeLs tree safeTree node nodes datacenters "
      "byKey byTag byMeta explode explodeMap secret secrets pkiCert caLeaf caRoots file plugin "
      "scratch sockaddr timestamp toTOML writeToFile",
      " ");
  return name.starts_with("sprig_") || std::ranges::count(kNames, name) > 0;
}

}  // namespace

const Function& find_function(std::string_view name) {
  if (const Function* found = lookup(all_functions(), name)) return *found;
  if (is_not_built(name))
    throw Mistake(fmt::format("the function {} is not supported yet", quote(name)));
  throw Mistake(fmt::format("function {} not defined.{}", quote(name),
                            did_you_mean(name, keys_of(all_functions()))));
}

void check_call(std::string_view name, std::size_t arguments) {
  const Function& function = find_function(name);
  if (arguments >= function.least && arguments <= function.most) return;
  const bool is_short = arguments < function.least;
  const std::string_view bound = is_short ? "at least " : "at most ";
  throw Mistake(fmt::format("wrong number of args for {}: want {}{} got {}", name,
                            function.least == function.most ? "" : bound,
                            is_short ? function.least : function.most, arguments));
}

void Budget::charge(std::size_t bytes) {
  steps_ += 1 + (bytes / 64);
  if (steps_ > kMaxSteps) throw Mistake(fmt::format("it exceeds the limit of {} steps", kMaxSteps));
}

std::string_view small(std::string_view text) {
  if (text.size() > kMaxInput)
    throw Mistake(fmt::format("its input exceeds the limit of {} MiB", kMaxInput >> 20U));
  return text;
}

void require_size(std::size_t bytes) {
  if (bytes > kMaxOutput)
    throw Mistake(fmt::format("the output exceeds the limit of {} MiB", kMaxOutput >> 20U));
}

}  // namespace drover::gotemplate
