#include "lang/gotemplate/functions.h"

#include <algorithm>

#include "base/check.h"

namespace drover::gotemplate {
namespace {

Functions task_functions() {
  Functions all{{"executeTemplate", {1, 2}}};
  for (const auto& [name, least, most] :
       {std::tuple<const char*, std::size_t, std::size_t>("nomadService", 1, 3),
        {"nomadServices", 0, 1},
        {"service", 1, 2},
        {"services", 0, 1},
        {"nomadVar", 1, 1},
        {"nomadVarExists", 1, 1},
        {"nomadVarList", 0, 1},
        {"nomadVarListSafe", 0, 1},
        {"jobSetHosts", 0, 0},
        {"key", 1, 1},
        {"keyExists", 1, 1},
        {"keyOrDefault", 2, 2},
        {"file", 1, 1},
        {"secret", 0, Function::kAny},
        {"secrets", 1, 1},
        {"pkiCert", 1, Function::kAny}})
    all.emplace(name, Function(least, most)).first->second.is_query = true;
  for (const auto part : {string_functions, number_functions, encoding_functions,
                          collection_functions, surroundings_functions, sprig_functions})
    all.merge(part());
  return all;
}

template <Functions (*Own)()>
const Functions& with_builtins() {
  static const Functions kAll = [] {
    Functions all = Own();
    all.merge(builtin_functions());
    return all;
  }();
  return kAll;
}

const Functions& functions_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::kTask: return with_builtins<task_functions>();
    case Dialect::kCommand: return with_builtins<sprig_functions>();
    case Dialect::kAddress: return with_builtins<address_functions>();
  }
  UNREACHABLE();
}

// Why a function that Nomad knows is refused. Null for any other name.
const char* refusal_of(std::string_view name) {
  const auto is_among = [&](std::string_view names) {
    return std::ranges::count(split(names, " "), name) > 0;
  };
  if (is_among("connect ls safeLs tree safeTree node nodes datacenters partitions peerings "
               "exportedServices importedServices caLeaf caRoots"))
    return "is not supported yet: it needs Consul";

  if (is_among("plugin writeToFile")) return "is not supported: it would act on the node itself";
  return nullptr;
}

}  // namespace

const Function& find_function(std::string_view name, Dialect dialect) {
  if (const Function* found = lookup(functions_of(dialect), name)) return *found;
  if (const char* refusal = refusal_of(name); refusal != nullptr && dialect == Dialect::kTask)
    throw Mistake(fmt::format("the function {} {}", quote(name), refusal));
  throw Mistake(fmt::format("function {} not defined.{}", quote(name),
                            did_you_mean(name, function_names(dialect))));
}

Strings function_names(Dialect dialect) { return keys_of(functions_of(dialect)); }

Function shallow(Function function) {
  function.is_shallow = true;
  return function;
}

Function ever_changing(Function function) {
  function.is_volatile = true;
  return function;
}

Arguments exactly(std::size_t count, Arguments arguments) {
  if (arguments.size() == count) return arguments;
  throw Mistake(
      fmt::format("wrong number of args for a method: want {} got {}", count, arguments.size()));
}

std::size_t shallow_weight(const Value& value) {
  if (value.kind() == Value::Kind::kList) return value.list().size() * sizeof(void*);
  return value.kind() == Value::Kind::kString ? value.string().size() : 0;
}

void check_call(std::string_view name, const Function& function, std::size_t arguments) {
  if (arguments >= function.least && arguments <= function.most) return;
  const bool is_short = arguments < function.least;
  const std::string_view bound = is_short ? "at least " : "at most ";
  throw Mistake(fmt::format("wrong number of args for {}: want {}{} got {}", name,
                            function.least == function.most ? "" : bound,
                            is_short ? function.least : function.most, arguments));
}

Context::~Context() {
  for (auto& [entries, holder] : edited_) entries->clear();
}

Value::Map& Context::edit(const Value& map) {
  // The entries are not const in themselves: only Value's interface says so.
  return *edited_.try_emplace(&const_cast<Value::Map&>(map.map()), map).first->first;
}

void Context::charge(std::size_t bytes) {
  steps_ += 1 + (bytes / kBytesPerStep);
  if (steps_ > inputs_.most_steps)
    throw Mistake(fmt::format("it exceeds the limit of {} steps", inputs_.most_steps));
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
