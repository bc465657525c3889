#include "formats/config_text.h"

#include "lang/hcl/evaluate.h"
#include "lang/hcl/functions.h"
#include "lang/hcl/parse.h"

namespace drover::formats {

namespace {

// Each dot in a name begins an object.
hcl::Value::Fields nested(const StringMap& names, int depth = 0) {
  constexpr int kDeepest = 16;
  hcl::Value::Fields fields;
  std::map<std::string, StringMap> below;
  for (const auto& [name, value] : names) {
    if (const std::size_t dot = name.find('.'); dot == std::string::npos || depth == kDeepest) {
      fields[name] = value;
    } else {
      below[name.substr(0, dot)][name.substr(dot + 1)] = value;
    }
  }
  for (const auto& [name, inner] : below) fields[name] = nested(inner, depth + 1);
  return fields;
}

const hcl::Functions& config_functions() {
  static const hcl::Functions kFunctions = [] {
    hcl::Functions all = hcl::standard_functions();
    const Strings kept = split(
        "abs coalesce concat jsondecode jsonencode length lower max min reverse strlen substr "
        "upper",
        " ");
    std::erase_if(all,
                  [&](const auto& entry) { return std::ranges::count(kept, entry.first) == 0; });
    return all;
  }();
  return kFunctions;
}

}  // namespace

std::optional<std::string> evaluate_config_text(std::string_view text, const StringMap& variables,
                                                const StringMap& properties) try {
  hcl::Budget budget;
  StringMap names = properties;
  names.insert(variables.begin(), variables.end());
  hcl::Scope scope{.budget = &budget, .functions = &config_functions(), .variables = nested(names)};
  scope.variables["env"] = hcl::Value::Fields(variables.begin(), variables.end());
  // A heredoc takes any text as a template, and adds a line break.
  const hcl::Source source("config",
                           fmt::format("<<END_OF_CONFIG_TEXT\n{}\nEND_OF_CONFIG_TEXT\n", text));
  std::string result = hcl::evaluate(hcl::parse_expression(source), scope).string();
  if (result.ends_with('\n')) result.pop_back();
  return result;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace drover::formats
